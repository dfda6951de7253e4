// An edit has three versions: the `base` that the form began with, `mine` in the form, and `theirs` on the server.

function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** Only what the operator changed. */
export function changedFields<Fields extends object>(base: Fields, mine: Fields): Partial<Fields> {
  const isChanged = ([name, value]: [string, unknown]) => !isSame(value, base[name as keyof Fields]);
  return Object.fromEntries(Object.entries(mine).filter(isChanged)) as Partial<Fields>;
}

/** What the operator changed stays, and the rest follows the server. */
export function mergedFields<Fields extends object>(base: Fields, mine: Fields, theirs: Fields): Fields {
  return { ...theirs, ...changedFields(base, mine) };
}

/** Keeps what either side has added, removed or changed. Without `keyOf`, a changed row counts as another one. */
export function mergedRows<Row>(
  [base, mine, theirs]: [Row[], Row[], Row[]],
  keyOf: (row: Row) => string = JSON.stringify,
): Row[] {
  const byKey = (rows: Row[]) => new Map(rows.map((row) => [keyOf(row), row]));
  const [inBase, inMine, inTheirs] = [byKey(base), byKey(mine), byKey(theirs)];
  const kept = mine.flatMap((row) =>
    isSame(row, inBase.get(keyOf(row))) ? (inTheirs.has(keyOf(row)) ? [inTheirs.get(keyOf(row))!] : []) : [row],
  );
  return [...kept, ...theirs.filter((row) => !inBase.has(keyOf(row)) && !inMine.has(keyOf(row)))];
}
