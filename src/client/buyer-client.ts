import { readStream, type StreamOptions } from './event-stream.js';
import type * as api from './resources.js';
import type { Refusal, Result } from './results.js';
import type { Challenge, NewTicket, Pass, Room, Ticket } from './room-resources.js';
import { RoomWait, type SolveOptions, type WaitOptions } from './room-wait.js';
import { type CallOptions, type ClientOptions, type KeyedOptions, newKey, path, Transport } from './transport.js';

const KEY_BYTES = 16;

export interface BuyerOptions extends ClientOptions {
  /** Secure random bytes, for keys and salts, in a runtime that has no `crypto`. */
  randomBytes?: (count: number) => Uint8Array | ArrayBuffer | Promise<Uint8Array | ArrayBuffer>;
  /** Gives ALTCHA's payload for a challenge, in place of the solver that needs WebCrypto. */
  solveWork?: (challenge: Exclude<Challenge, { siteKey: string }>, signal?: AbortSignal) => Promise<string>;
}

/** What a storefront does, with the buyer's token. The public calls need none. */
export class BuyerClient {
  private readonly transport: Transport;

  constructor(private readonly options: BuyerOptions) {
    this.transport = new Transport(options);
  }

  /** The clock that sales follow, for countdowns. `buyerClaim` names the buyer in a token, unless `sub` does. */
  getTime(options?: CallOptions): Promise<Result<{ now: string; buyerClaim?: string }>> {
    return this.transport.call('GET', '/v1/time', { ...options, isPublic: true });
  }

  listSales(query?: api.PageQuery, options?: CallOptions): Promise<Result<api.Page<api.Sale>>> {
    return this.transport.call('GET', '/v1/sales', { ...options, query, isPublic: true });
  }

  getSale(saleId: string, options?: CallOptions): Promise<Result<api.Sale>> {
    return this.transport.call('GET', path`/v1/sales/${saleId}`, { ...options, isPublic: true });
  }

  getDraw(saleId: string, query?: api.PageQuery, options?: CallOptions): Promise<Result<api.Draw>> {
    return this.transport.call('GET', path`/v1/sales/${saleId}/draw`, { ...options, query, isPublic: true });
  }

  /** The regions that hold this place. */
  findRegions(location: api.Location, options?: CallOptions): Promise<Result<api.Page<{ id: string }>>> {
    return this.transport.call('GET', '/v1/regions', { ...options, query: location, isPublic: true });
  }

  /** From when this buyer may buy, and whether their code is good. It uses up no code. */
  checkAccess(saleId: string, body: { code?: string } = {}, options?: CallOptions): Promise<Result<api.Access>> {
    return this.transport.call('POST', path`/v1/sales/${saleId}/access`, { ...options, body });
  }

  /** Joins the sale's waiting room, solves its challenge, and waits, through outages too, for the `pass` of a purchase. */
  waitForPass(saleId: string, options: WaitOptions = {}): Promise<Result<Pass>> {
    return new RoomWait(this, saleId, options).run();
  }

  getRoom(saleId: string, options?: CallOptions): Promise<Result<Room>> {
    return this.transport.call('GET', path`/v1/sales/${saleId}/room`, { ...options, isPublic: true });
  }

  joinRoom(saleId: string, body: NewTicket = {}, options?: CallOptions): Promise<Result<Ticket>> {
    return this.transport.call('POST', path`/v1/sales/${saleId}/room/tickets`, { ...options, body });
  }

  /** Asking again gives the same pass, while it lasts. */
  getPass(saleId: string, ticket: string, options?: CallOptions): Promise<Result<Pass>> {
    return this.transport.call('POST', path`/v1/sales/${saleId}/room/passes`, { ...options, body: { ticket } });
  }

  getChallenge(saleId: string, options?: CallOptions): Promise<Result<Challenge>> {
    return this.transport.call('GET', path`/v1/sales/${saleId}/challenge`, options);
  }

  /** Gives the `solution` for a ticket or an entry. */
  async solveChallenge(saleId: string, { solveCaptcha, signal }: SolveOptions = {}): Promise<Result<string>> {
    const given = await this.getChallenge(saleId, { signal });
    if (!given.ok) return given;
    if ('siteKey' in given.data) {
      if (!solveCaptcha) throw new TypeError('This sale asks for a captcha: pass `solveCaptcha`');
      return { ...given, data: await solveCaptcha(given.data.siteKey) };
    }
    const solveWork = this.options.solveWork ?? (await this.loadSolver());
    return { ...given, data: await solveWork(given.data, signal) };
  }

  /** All attempts carry one key, so they buy once. */
  buy(saleId: string, body: api.NewOrder, options?: KeyedOptions): Promise<Result<api.Order>> {
    const route = path`/v1/sales/${saleId}/orders`;
    return this.withKey(options?.key, (key) => this.transport.call('POST', route, { ...options, body, key }));
  }

  /** All of it or none. All attempts carry one key, so they buy once. */
  buyCart(saleId: string, body: api.NewCart, options?: KeyedOptions): Promise<Result<api.Cart>> {
    const route = path`/v1/sales/${saleId}/carts`;
    return this.withKey(options?.key, (key) => this.transport.call('POST', route, { ...options, body, key }));
  }

  getCart(cartId: string, options?: CallOptions): Promise<Result<api.Cart>> {
    return this.transport.call('GET', path`/v1/carts/${cartId}`, options);
  }

  getOrder(orderId: string, options?: CallOptions): Promise<Result<api.Order>> {
    return this.transport.call('GET', path`/v1/orders/${orderId}`, options);
  }

  listOrders(
    query?: api.PageQuery & Partial<Pick<api.Order, 'saleId' | 'status'>>,
    options?: CallOptions,
  ): Promise<Result<api.Page<api.Order>>> {
    return this.transport.call('GET', '/v1/orders', { ...options, query });
  }

  cancelOrder(orderId: string, options?: CallOptions): Promise<Result<api.Order>> {
    return this.transport.call('POST', path`/v1/orders/${orderId}/cancel`, options);
  }

  /** Pays with no money, under `--demo` only. */
  payInSandbox(orderId: string, options?: CallOptions): Promise<Result<api.PaymentWithOrder>> {
    return this.transport.call('POST', path`/v1/orders/${orderId}/sandbox-payment`, options);
  }

  /** Joins the sale's waitlist or draw. */
  enterLine(saleId: string, entry: api.NewEntry, options?: CallOptions): Promise<Result<api.Entry>> {
    const route = path`/v1/sales/${saleId}/entry`;
    // The service knows the seed, so it should not be the one to choose the salt.
    return this.withKey(entry.salt, (salt) =>
      this.transport.call('POST', route, { ...options, body: { ...entry, salt } }),
    );
  }

  getEntry(saleId: string, options?: CallOptions): Promise<Result<api.Entry>> {
    return this.transport.call('GET', path`/v1/sales/${saleId}/entry`, options);
  }

  /** The buyer's entry, or an empty list in place of a 404. */
  listEntries(saleId: string, options?: CallOptions): Promise<Result<api.Page<api.Entry>>> {
    return this.transport.call('GET', path`/v1/sales/${saleId}/entries`, options);
  }

  leaveLine(saleId: string, options?: CallOptions): Promise<Result<api.Entry>> {
    return this.transport.call('DELETE', path`/v1/sales/${saleId}/entry`, options);
  }

  /** Brings the sale's start and its announcements to the buyer's inbox. */
  followSale(saleId: string, options?: CallOptions): Promise<Result<{ saleId: string; following: true }>> {
    return this.transport.call('PUT', path`/v1/sales/${saleId}/follow`, options);
  }

  unfollowSale(saleId: string, options?: CallOptions): Promise<Result<void>> {
    return this.transport.call('DELETE', path`/v1/sales/${saleId}/follow`, options);
  }

  listInbox(query?: api.PageQuery, options?: CallOptions): Promise<Result<api.Page<api.InboxMessage>>> {
    return this.transport.call('GET', '/v1/inbox', { ...options, query });
  }

  /** Hands over messages as they come, across lost connections, until the signal aborts or the service refuses for good. */
  watchInbox(
    onMessage: (message: api.InboxMessage) => unknown,
    options: StreamOptions = {},
  ): Promise<Refusal | undefined> {
    const onData = (data: string): unknown => onMessage(JSON.parse(data) as api.InboxMessage);
    return readStream(this.transport, '/v1/inbox/stream', onData, options);
  }

  /** Hands over the given key, or else 32 random hex digits. */
  private withKey<T>(given: string | undefined, use: (key: string) => Promise<T>): Promise<T> {
    const { randomBytes } = this.options;
    if (given !== undefined && given !== null) return use(given);
    if (randomBytes) return Promise.resolve(randomBytes(KEY_BYTES)).then(keyOf).then(use);
    if (typeof crypto === 'undefined') throw new TypeError('This runtime has no `crypto`: pass `randomBytes`');
    return use(newKey());
  }

  private async loadSolver(): Promise<NonNullable<BuyerOptions['solveWork']>> {
    if (this.options.send && (typeof crypto === 'undefined' || !crypto.subtle)) {
      throw new TypeError('This sale asks for proof of work, and this runtime has no WebCrypto: pass `solveWork`');
    }
    const { solveWork } = await import('./proof-of-work.js');
    return solveWork;
  }
}

function keyOf(random: Uint8Array | ArrayBuffer): string {
  const bytes = new Uint8Array(random);
  // With fewer, two purchases could share a key, and the second would get the first one's order.
  if (bytes.length !== KEY_BYTES) throw new TypeError(`\`randomBytes\` gave ${bytes.length} bytes, not ${KEY_BYTES}`);
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}
