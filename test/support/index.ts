/**
 * The harness of the end-to-end tests. It runs `dist`, which is built first if it is out of date.
 *
 *   const shop = useSharedShop();
 *
 *   it.concurrent('sells the last unit once', async () => {
 *     const sale = await shop.openSale({ stock: 1 });
 *     const replies = await times(20, (n) => shop.tryBuy(sale, `buyer-${n}`, { on: shop.instance(n) }));
 *     expect(tally(replies)).toEqual({ 201: 1, sold_out: 19 });
 *   });
 *
 * A file that needs other settings, reads logs, or changes what all sales share, takes a shop of its own with `useShop(options)`.
 * Concurrent tests run together within one `describe` block. Outside hooks, use `await new Shop(options).open()`.
 * `TEST_RELEASE=1 npx jest <file>` runs the last release's processes, to show that a new test fails there.
 */
export * from './client.js';
export * from './instance.js';
export * from './release.js';
export * from './reply.js';
export * from './shared-shop.js';
export * from './shop.js';
export * from './tokens.js';
export * from './until.js';
