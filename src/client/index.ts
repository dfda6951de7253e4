// `flashsale/client`. It runs on `fetch` or `send`. Only the proof of work, which is loaded on demand, imports a library.
export { AdminClient } from './admin-client.js';
export { BuyerClient, type BuyerOptions } from './buyer-client.js';
export type { StreamOptions } from './event-stream.js';
export type * from './resources.js';
export type * from './results.js';
export type * from './room-resources.js';
export type { SolveOptions, WaitOptions } from './room-wait.js';
export type { Send, SendReply, SendRequest } from './send.js';
export type * from './summary-resources.js';
export type { CallOptions, ClientOptions, KeyedOptions } from './transport.js';
