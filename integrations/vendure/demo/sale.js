const WEEK_MS = 7 * 24 * 3600 * 1000;

/** Ten of the shop's 200 Runners, behind a waiting room. */
export function demoSale(startsAtMs) {
  return {
    id: 'runner-drop',
    title: 'Runner drop',
    currency: 'USD',
    startsAt: new Date(startsAtMs).toISOString(),
    endsAt: new Date(startsAtMs + WEEK_MS).toISOString(),
    limitPerBuyer: 1,
    room: { admitPerSecond: 1 },
    items: [{ sku: 'RUNNER', title: 'Runner', price: 18000, stock: 10, metadata: { listPrice: '24000' } }],
  };
}
