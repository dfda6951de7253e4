// `flashsale/client`. This folder imports nothing from outside itself, so it runs wherever `fetch` does.
export { AdminClient } from './admin-client.js';
export { BuyerClient } from './buyer-client.js';
export type { StreamOptions } from './event-stream.js';
export type * from './resources.js';
export type * from './results.js';
export type { CallOptions, ClientOptions, KeyedOptions } from './transport.js';
