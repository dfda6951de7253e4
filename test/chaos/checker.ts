/** Holds a history against the books and the promises. It imports no code of the service. */
import { checkouts } from './checks/checkouts.js';
import { type FindingKind, groupBy, type Report, succeeded } from './checks/common.js';
import { adjustments, notifications, payments, refunds } from './checks/money.js';
import { stockMoves } from './checks/moves.js';
import { cancels, carts, expiry, line, purchases, replies } from './checks/orders.js';
import { payers } from './checks/payers.js';
import { front, places } from './checks/room.js';
import { access, expectedAmounts, pace, people, slots } from './checks/rules.js';
import { disputes, statement } from './checks/statement.js';
import { units } from './checks/units.js';
import type { Allowance, Books, History } from './history.js';

const CHECKS = [
  [purchases, carts, cancels, line, expiry, replies],
  [payments, notifications, refunds, adjustments, checkouts, payers],
  [units, stockMoves, access, people, slots, expectedAmounts, pace],
  [disputes, statement],
  [front, places],
].flat();

export interface Finding {
  kind: FindingKind;
  detail: string;
}

export interface Verdict {
  /** Requests that succeeded, with their repeats counted once. */
  acknowledged: number;
  findings: Finding[];
  /** The findings that no promise allows. */
  violations: Finding[];
}

export function check(history: History, books: Books, allowance: Allowance): Verdict {
  const findings: Finding[] = [];
  const report: Report = (kind, detail) => findings.push({ kind, detail });
  for (const one of CHECKS) one(history, books, report);

  const isAllowed: Partial<Record<FindingKind, boolean>> = {
    lost: allowance.mayLoseUnflushed,
    winner_refused: allowance.hasTwoPrimaries,
    front_behind: allowance.hasTwoPrimaries,
    broken: allowance.mayBreakRequests,
  };
  return {
    acknowledged: groupBy(history.exchanges.filter(succeeded), ({ action, intent }) => `${action} ${intent}`).size,
    findings,
    violations: findings.filter(({ kind }) => !isAllowed[kind]),
  };
}
