import type { WrongCodes } from '../abuse/wrong-codes.js';
import { timeMs } from '../http/validation/formats.js';
import { type FieldError, Problem } from '../http/problems/problem.js';
import type { AccessRule, SaleRecord } from '../ledger/records/records.js';
import { foldCode } from './access-codes.js';
import type { NewAccessRule } from './sale-rules.dto.js';

/** What a buyer shows to a sale's access rules. */
export interface Credentials {
  buyerId: string;
  claims?: Record<string, unknown>;
  code?: string;
}

type Rules = Pick<SaleRecord, 'access' | 'startsAt' | 'visibility'>;

/** From when this buyer may buy. Undefined if no rule matches. Throws a 429 at a buyer who guesses codes. */
export function accessFromMs(sale: Rules, shown: Credentials, wrongCodes: WrongCodes): number | undefined {
  const { access, startsAt } = sale;
  if (access.length === 0) return startsAt;
  const rules = [...access.filter((rule) => matchesClaims(rule, shown)), ...rulesOfCode(sale, shown, wrongCodes)];
  return rules.length > 0 ? Math.min(...rules.map((rule) => rule.startsAt ?? startsAt)) : undefined;
}

function rulesOfCode({ access, visibility }: Rules, shown: Credentials, wrongCodes: WrongCodes): AccessRule[] {
  if (!shown.code || access.every(({ code }) => code === undefined)) return [];
  // A hidden sale is a 404 whatever the code, and a 429 would show that it exists.
  const guard = visibility === 'hidden' ? undefined : wrongCodes;
  guard?.refuseIfTooMany(shown);
  const folded = comparable(shown.code);
  const rules = access.filter(({ code }) => code !== undefined && comparable(code) === folded);
  if (rules.length === 0) guard?.count(shown, folded);
  return rules;
}

/** A stored code may have no visible character. It must not match every blank. */
function comparable(code: string): string {
  return foldCode(code) || code.trim();
}

function matchesClaims({ claim, values = [], code }: AccessRule, { claims }: Credentials): boolean {
  if (claim === undefined) return code === undefined;
  const scalars = [claims?.[claim]].flat().filter((value) => ['string', 'number', 'boolean'].includes(typeof value));
  return scalars.some((value) => values.includes(String(value)));
}

export function accessRuleOf({ kind, claim, values, code, startsAt }: NewAccessRule, at: number): AccessRule {
  if ((kind === 'claim' || kind === 'code') && (claim ?? code) === undefined) {
    throw Problem.invalidField(`access[${at}].${kind}`, 'is required, or the rule would let everyone buy', 'required');
  }
  return { claim, values: values?.map(String), code: code?.trim(), startsAt: timeMs(startsAt ?? undefined) };
}

export function accessErrors({ access, startsAt, endsAt }: SaleRecord): FieldError[] {
  return access.flatMap((rule, at): FieldError[] => {
    const error = (name: string, message: string, code: string): FieldError[] => [
      { field: `access[${at}].${name}`, message, code },
    ];
    const { claim, values, code, startsAt: fromMs = startsAt } = rule;
    if (claim !== undefined && code !== undefined)
      return error('code', 'cannot stand beside a claim: make two rules', 'claim_and_code');
    if (claim !== undefined && !values) return error('values', 'is required with a claim', 'claim_needs_values');
    if (claim === undefined && values) return error('claim', 'is required with values', 'values_need_claim');
    if (fromMs < startsAt || fromMs >= endsAt) {
      return error(
        'startsAt',
        "must be within the sale's time. To let some in early, start the sale then",
        'rule_outside_sale',
      );
    }
    return [];
  });
}
