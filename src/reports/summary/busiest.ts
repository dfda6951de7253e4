const KEPT_FOR_REQUESTS = 100;
const KEPT = 500;

/** `missed` is how many requests they may have made before they were on the list. */
export type BusyBuyer = [buyerId: string, requests: number, missed: number];

export function decodeBusiest(text: string): BusyBuyer[] {
  return JSON.parse(text || '[]') as BusyBuyer[];
}

/**
 * Adds requests to a list of bounded length, which has the busiest first. As in the Space-Saving algorithm, a newcomer
 * competes as if they had made as many as the last on the list, so one who starts late can still get on it.
 */
export function withRequests(list: BusyBuyer[], added: Map<string, number>): BusyBuyer[] {
  const atMost = ([, requests, missed]: BusyBuyer): number => requests + missed;
  const missed = list.length < KEPT ? 0 : atMost(list.at(-1)!);
  const listed = new Set(list.map(([buyerId]) => buyerId));
  const all = list.map(([id, requests, before]): BusyBuyer => [id, requests + (added.get(id) ?? 0), before]);
  for (const [buyerId, requests] of added) if (!listed.has(buyerId)) all.push([buyerId, requests, missed]);
  all.sort((left, right) => right[1] - left[1]);
  const others = all.splice(KEPT_FOR_REQUESTS).sort((left, right) => atMost(right) - atMost(left));
  return [...all, ...others.slice(0, KEPT - KEPT_FOR_REQUESTS)];
}
