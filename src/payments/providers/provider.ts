import type { KeyObject } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { type Environment, readVariable } from '../../config/environment.js';
import type { Parser } from '../../config/parsers.js';
import { publicKeyOf } from '../../config/public-key.js';
import { required } from '../../config/settings.js';
import { isName } from '../../http/formats.js';
import { Problem } from '../../http/problem.js';
import { MAX_AMOUNT, MAX_REFERENCE_LENGTH, type Money } from '../settlement.js';

/** `amount` of a payment's `total` has gone back. Refunds with different ids add up, and one id counts its highest amount. */
export interface ReportedRefund {
  reference: string;
  refundId: string;
  amount: number;
  total: number;
}

/** What a genuine notification says. `other` is about something else, another merchant, or money that has not arrived. */
export type Notice =
  { kind: 'paid'; money: Omit<Money, 'provider'> } | { kind: 'refunded'; refund: ReportedRefund } | { kind: 'other' };

/** Verifies a notification on its bytes, and reads it. Throws a `Problem` unless it is genuine and readable. */
export type NoticeReader = (body: Buffer, headers: IncomingHttpHeaders) => Notice;

export const OTHER: Notice = { kind: 'other' };
export const FORGED = new Problem('unauthorized', 'The signature is missing, wrong or stale.');
export const MAX_CLOCK_GAP_SECONDS = 300;

export function isFresh(timestampSeconds: unknown): boolean {
  return Math.abs(Date.now() / 1000 - Number(timestampSeconds)) <= MAX_CLOCK_GAP_SECONDS;
}

/** The order that an `out_trade_no` marks as ours. A suffix lets a shop start a second payment for one order. */
export function orderIdIn(outTradeNo: unknown): string | undefined {
  return typeof outTradeNo === 'string' ? /^fs_(\d+)(?:_|$)/.exec(outTradeNo)?.[1] : undefined;
}

export function parseJson<T>(bytes: Buffer): T {
  try {
    return (JSON.parse(bytes.toString()) ?? {}) as T;
  } catch {
    throw Problem.invalidField('body', 'must be JSON');
  }
}

export function checkedAmount(value: unknown, field: string): number {
  if (Number.isInteger(value) && (value as number) >= 0 && (value as number) <= MAX_AMOUNT) return value as number;
  throw Problem.invalidField(field, "must be a whole number of the currency's minor unit");
}

export function checkedCurrency(value: unknown, field: string): string {
  if (typeof value === 'string' && /^[a-z]{3}$/i.test(value)) return value.toUpperCase();
  throw Problem.invalidField(field, 'must be a currency code');
}

export function checkedId(value: unknown, field: string): string {
  if (isName(value, MAX_REFERENCE_LENGTH)) return value;
  throw Problem.invalidField(field, `must be an id of 1 to ${MAX_REFERENCE_LENGTH} characters`);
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

/** PEM, also of a certificate or with `\n` for its line breaks, or the bare base64 that the consoles show. */
export const rsaPublicKey: Parser<KeyObject> = (text) => {
  try {
    const key = publicKeyOf(text);
    if (key.asymmetricKeyType === 'rsa' && !text.includes('PRIVATE KEY')) return key;
  } catch {
    // The rule below says more than OpenSSL's message does.
  }
  throw new Error("must be the provider's RSA public key, as PEM or bare base64");
};
