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

/** Which of what a buyer shows is among the sale's invitations. */
export interface Invited {
  byId?: boolean;
  byCode?: boolean;
}

/** From when this buyer may buy. Undefined if no rule matches. Throws a 429 at a buyer who guesses codes. */
export function accessFromMs(
  sale: Rules,
  shown: Credentials,
  wrongCodes: WrongCodes,
  invited?: Invited,
): number | undefined {
  const { access, startsAt } = sale;
  if (access.length === 0) return startsAt;
  const rules = [
    ...access.filter((rule) => (rule.invited ? invited?.byId : matchesClaims(rule, shown))),
    ...rulesOfCode(sale, shown, wrongCodes, invited),
  ];
  return rules.length > 0 ? Math.min(...rules.map((rule) => rule.startsAt ?? startsAt)) : undefined;
}

/** Whether it is the code of a rule, which any number of buyers may show. */
export function isSharedCode({ access }: Rules, shownCode: string): boolean {
  return access.some(({ code }) => code !== undefined && comparable(code) === comparable(shownCode));
}

function rulesOfCode(sale: Rules, shown: Credentials, wrongCodes: WrongCodes, invited?: Invited): AccessRule[] {
  const { access, visibility } = sale;
  if (!shown.code || access.every((rule) => rule.code === undefined && !rule.invited)) return [];
  // A hidden sale is a 404 whatever the code, and a 429 would show that it exists.
  const guard = visibility === 'hidden' ? undefined : wrongCodes;
  guard?.refuseIfTooMany(shown);
  const folded = comparable(shown.code);
  const rules = access.filter((rule) =>
    rule.invited ? invited?.byCode : rule.code !== undefined && comparable(rule.code) === folded,
  );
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

export function accessRuleOf({ kind, claim, values, code, invited, startsAt }: NewAccessRule, at: number): AccessRule {
  if ((kind === 'claim' || kind === 'code' || kind === 'invited') && (claim ?? code ?? invited) === undefined) {
    throw Problem.invalidField(`access[${at}].${kind}`, 'is required, or the rule would let everyone buy', 'required');
  }
  return { claim, values: values?.map(String), code: code?.trim(), invited, startsAt: timeMs(startsAt ?? undefined) };
}

export function accessErrors({ access, startsAt, endsAt }: SaleRecord): FieldError[] {
  return access.flatMap((rule, at): FieldError[] => {
    const error = (name: string, message: string, code: string): FieldError[] => [
      { field: `access[${at}].${name}`, message, code },
    ];
    const { claim, values, code, startsAt: fromMs = startsAt } = rule;
    if (claim !== undefined && code !== undefined)
      return error('code', 'cannot stand beside a claim: make two rules', 'claim_and_code');
    if (rule.invited && (claim ?? code) !== undefined)
      return error('invited', 'cannot stand beside a claim or a code: make two rules', 'invited_and_other');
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
