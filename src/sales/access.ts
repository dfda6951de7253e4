import { timeMs } from '../http/validation/formats.js';
import type { FieldError } from '../http/problems/problem.js';
import type { AccessRule, SaleRecord } from '../ledger/records/records.js';
import type { NewAccessRule } from './sale-rules.dto.js';

/** What a buyer shows to a sale's access rules. */
export interface Credentials {
  claims?: Record<string, unknown>;
  code?: string;
}

/** From when this buyer may buy. Undefined if no rule matches. */
export function accessFromMs(
  { access, startsAt }: Pick<SaleRecord, 'access' | 'startsAt'>,
  shown: Credentials,
): number | undefined {
  if (access.length === 0) return startsAt;
  const times = access.filter((rule) => matches(rule, shown)).map((rule) => rule.startsAt ?? startsAt);
  return times.length > 0 ? Math.min(...times) : undefined;
}

function matches({ claim, values = [], code }: AccessRule, shown: Credentials): boolean {
  if (code !== undefined) return code.toLowerCase() === shown.code?.trim().toLowerCase();
  if (claim === undefined) return true;
  return [shown.claims?.[claim]].flat().some((value) => isScalar(value) && values.includes(String(value)));
}

function isScalar(value: unknown): value is string | number | boolean {
  return typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
}

export function accessRuleOf({ claim, values, code, startsAt }: NewAccessRule): AccessRule {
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
