import type { KeyObject } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { type Environment, readVariable } from '../../config/environment.js';
import type { Parser } from '../../config/parsers.js';
import { publicKeysOf } from '../../config/public-key.js';
import { required } from '../../config/settings.js';
import { isName } from '../../http/validation/formats.js';
import { Problem } from '../../http/problems/problem.js';
import type { ReportedDispute } from '../disputes/dispute-rules.js';
import type { FailedRefund, ReportedRefund } from '../refunds/refund-reports.js';
import { MAX_AMOUNT, MAX_REFERENCE_LENGTH, type Money } from '../settlement.js';

/** What a genuine notification says. It is empty if that is about something else, another merchant, or money that has not arrived. */
export interface Notice {
  paid?: Omit<Money, 'provider'>;
  refund?: ReportedRefund;
  failure?: FailedRefund;
  dispute?: ReportedDispute;
  /** From the provider's test mode, where no money moves. */
  isTest?: boolean;
}

/** Verifies a notification on its bytes, and reads it. Throws a `Problem` unless it is genuine and readable. */
export type NoticeReader = (body: Buffer, headers: IncomingHttpHeaders) => Notice;

export const OTHER: Notice = {};
export const FORGED = new Problem('unauthorized', 'The signature is missing, wrong or stale.');
export const PROBE = new Problem('unauthorized', 'The signature is that of a probe.');
export const MAX_CLOCK_GAP_SECONDS = 300;
const MAX_NAMED_ORDER_ID_LENGTH = 500;

/** Of a notice that is not empty. */
export function referenceIn({ paid, refund, failure, dispute }: Notice): string {
  return (paid ?? refund ?? failure ?? dispute)!.reference;
}

export function isFresh(timestampSeconds: unknown): boolean {
  return Math.abs(Date.now() / 1000 - Number(timestampSeconds)) <= MAX_CLOCK_GAP_SECONDS;
}

/** The order that an `out_trade_no` marks as ours. A suffix lets a shop start a second payment for one order. */
export function orderIdIn(outTradeNo: unknown): string | undefined {
  const orderId = typeof outTradeNo === 'string' ? /^fs_(\d+)(?:_|$)/.exec(outTradeNo)?.[1] : undefined;
  return orderId && storable(orderId);
}

/** What a notification names need not be an order. The money is listed anyway, under as much of the name as can be stored. */
export function storable(orderId: string): string {
  const printable = orderId.replace(/[\p{Cc}\p{Cs}]/gu, '\uFFFD');
  return Array.from(printable).slice(0, MAX_NAMED_ORDER_ID_LENGTH).join('');
}

/** Not acknowledged, so that the provider shows the failure too, and sends it again. */
export function unsupported(form: string, remedy = 'report such money from your own server'): Problem {
  return Problem.invalidField('body', `is ${form}, which is not supported: ${remedy}`);
}

export function parseJson<T>(bytes: Buffer): T {
  try {
    return (JSON.parse(bytes.toString()) ?? {}) as T;
  } catch {
    throw Problem.invalidField('body', 'must be JSON', 'json');
  }
}

export function checkedAmount(value: unknown, field: string): number {
  if (Number.isInteger(value) && (value as number) >= 0 && (value as number) <= MAX_AMOUNT) return value as number;
  throw Problem.invalidField(field, "must be a whole number of the currency's minor unit", 'amount');
}

export function checkedCurrency(value: unknown, field: string): string {
  if (typeof value === 'string' && /^[a-z]{3}$/i.test(value)) return value.toUpperCase();
  throw Problem.invalidField(field, 'must be a currency code', 'currency');
}

export function checkedId(value: unknown, field: string): string {
  if (isName(value, MAX_REFERENCE_LENGTH)) return value;
  throw Problem.invalidField(field, `must be an id of 1 to ${MAX_REFERENCE_LENGTH} characters`, 'name', {
    max: MAX_REFERENCE_LENGTH,
  });
}

/** Undefined if none of a provider's variables is set. If only some are, the boot stops. */
export function readTogether<Values extends Record<string, unknown>>(
  environment: Environment,
  parsers: { [Name in keyof Values]: Parser<Values[Name]> },
): Values | undefined {
  const names = Object.keys(parsers);
  if (!names.some((name) => environment[name])) return undefined;
  const entries = names.map((name) => [name, required(readVariable(environment, name, parsers[name]!), name)]);
  return Object.fromEntries(entries) as Values;
}

/** A secret, and its `…_SECONDARY` if that is set, which is accepted too. */
export function withSecondary(environment: Environment, name: string, parser: Parser<string>): string[] {
  const [first, second] = [name, `${name}_SECONDARY`].map((variable) => readVariable(environment, variable, parser));
  return second === undefined ? (first === undefined ? [] : [first]) : [required(first, name), second];
}

/** One PEM or several, also of certificates or with `\n` for line breaks, or the bare base64 that the consoles show. */
export const rsaPublicKeys: Parser<KeyObject[]> = (text) => {
  try {
    const keys = publicKeysOf(text);
    if (keys.every((key) => key.asymmetricKeyType === 'rsa') && !text.includes('PRIVATE KEY')) return keys;
  } catch {
    // The rule below says more than OpenSSL's message does.
  }
  throw new Error("must be the provider's RSA public key, as PEM or bare base64, or several as PEM");
};
