import { quoted } from '../../database/escape.js';
import { assertRowCountSql } from '../../database/session.js';
import type { Change } from '../records/changes.js';
import { ORDER } from '../records/records.js';

const MOVES = new Set(['order.paid', 'order.expired']);
// All that those two set. A change that sets more must not be among them.
const MOVED = ['version', 'status', 'updatedAt', 'paidAt', 'expiredAt', 'lapsed'].map((field) =>
  ORDER.fields.indexOf(field),
);
// Fewer orders than this share the upsert, and need no statements of their own.
const MIN_ALIKE = 4;

/**
 * Orders that one script paid or expired get the same values, so one UPDATE does for all, which costs less than
 * whole rows. It fails as rejected data unless MySQL has the version before of each. `rest` are the other changes.
 */
export function movesSql(changes: Change[]): { statements: string[]; rest: Change[] } {
  if (!changes.some(({ tag }) => MOVES.has(tag))) return { statements: [], rest: changes };
  const changesOfOrder = new Map<string, number>();
  for (const { tag, record } of changes) {
    if (!tag.startsWith('order')) continue;
    const id = ORDER.keyOf(record);
    changesOfOrder.set(id, (changesOfOrder.get(id) ?? 0) + 1);
  }

  const alike = new Map<string, Change[]>();
  for (const change of changes) {
    if (!MOVES.has(change.tag) || changesOfOrder.get(ORDER.keyOf(change.record)) !== 1) continue;
    const values = change.record.split('\t');
    const key = MOVED.map((at) => values[at]).join('\t');
    const moves = alike.get(key);
    if (moves) moves.push(change);
    else alike.set(key, [change]);
  }
  const groups = [...alike].filter(([, moves]) => moves.length >= MIN_ALIKE);
  const moved = new Set(groups.flatMap(([, moves]) => moves));
  return {
    statements: groups.flatMap(([key, moves]) => updateSql(key.split('\t'), moves)),
    rest: changes.filter((change) => !moved.has(change)),
  };
}

function updateSql(values: string[], moves: Change[]): string[] {
  const sets = MOVED.map((field, at) => `${ORDER.columns[field]}=${values[at] ? quoted(values[at]) : 'NULL'}`);
  const ids = moves.map(({ record }) => BigInt(ORDER.keyOf(record)));
  return [
    `UPDATE orders SET ${sets.join()}, spare_bytes = NULL
     WHERE id IN (${ids.join()}) AND version = ${Number(values[0]) - 1}`,
    assertRowCountSql(ids.length),
  ];
}
