/**
 * Runs `work` once for all items with one key, and gives each item its own promise. So a batch can go on sale by sale,
 * and a sale that is slow or down holds up no other.
 */
export function inGroups<Item, Key, Output>(
  items: Item[],
  keyOf: (item: Item) => Key,
  work: (group: Item[], key: Key) => Promise<(Output | Promise<Output>)[]>,
): Promise<Output>[] {
  const groups = new Map<Key, Item[]>();
  const places = items.map((item) => {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    return { key, at: groups.get(key)!.push(item) - 1 };
  });
  const outputs = new Map(Array.from(groups, ([key, group]) => [key, work(group, key)]));
  return places.map(({ key, at }) => outputs.get(key)!.then((all) => all[at]!));
}
