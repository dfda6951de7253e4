import type { BuyerClient, Entry, Order, Problem } from '../../../src/client/index.js';
import { countSettled, isUnpaid } from '../screen/facts.js';
import type { Inbox } from './inbox.js';
import { Poll, RETRY_MS } from './poll.js';
import type { SaleFeed } from './sale-feed.js';

const MAX_ORDERS = 1000;
const UNPAID_MS = 3000;
const SETTLED_MS = 60_000;
const REFUSED_MS = 15_000;
const MS_PER_PLACE = 20;
const FAR_BACK_MS = 30_000;

/** The buyer's orders and entry in one sale, as the service has them. It is read again only while something can change. */
export class Account {
  /** Newest first. */
  orders: Order[] = [];
  entry?: Entry;
  /** The entry still waited after all free units had gone. */
  isPassedOver = false;
  isKnown = false;
  trouble?: Problem['code'];
  private revision = 0;
  private wantsInbox = true;
  private readonly poll: Poll;

  constructor(
    private readonly client: BuyerClient,
    private readonly feed: SaleFeed,
    private readonly inbox: Inbox,
    private readonly onChange: () => void,
    signal: AbortSignal,
  ) {
    this.poll = new Poll(async () => this.restMs(await this.read()), signal);
  }

  refresh({ withInbox = false } = {}): void {
    this.wantsInbox ||= withInbox;
    this.poll.wake();
  }

  /**
   * The idempotency key of the next purchase. It changes only when an order has been seen, so a second press, tab or
   * device that has not seen the last one yet gets that order and not another.
   */
  nextKey(): string {
    return `widget-${this.orders.length}-${this.orders[0]?.id ?? 0}`;
  }

  noteOrders(orders: Order[]): void {
    this.revision++;
    const others = this.orders.filter(({ id }) => !orders.some((order) => order.id === id));
    this.orders = [...orders, ...others].sort((a, b) => Number(BigInt(b.id) - BigInt(a.id)));
  }

  noteEntry(entry: Entry): void {
    this.revision++;
    this.entry = entry;
  }

  /** Gives whether it could. */
  async read(): Promise<boolean> {
    // The page's `getToken` may throw.
    this.trouble = await this.load().catch(() => 'unavailable' as const);
    this.onChange();
    return !this.trouble;
  }

  private async load(): Promise<Problem['code'] | undefined> {
    const { saleId, sale } = this.feed;
    const { revision } = this;
    const soldOut = new Set(
      sale?.items.filter(({ availability }) => availability !== 'available').map(({ sku }) => sku),
    );
    // The entry comes first, so that the order which it has become is in the list.
    const entries = this.entry || (sale && sale.line !== 'off') ? await this.client.listEntries(saleId) : undefined;
    const orders = await this.client.listOrders({ saleId, limit: MAX_ORDERS });
    if (!orders.ok) return orders.problem.code;
    // An action was answered meanwhile, and this reading may be older than it.
    if (revision !== this.revision) return undefined;
    this.tendInbox(orders.data.data);
    this.orders = orders.data.data;
    this.isKnown = true;
    if (!entries?.ok) return entries?.problem.code;
    const [entry] = entries.data.data;
    this.entry = entry;
    this.isPassedOver = entry !== undefined && soldOut.has(entry.sku);
    return undefined;
  }

  /** It tells of money that could not be used, and of who cancelled. So it is read on arrival, and when an order ends. */
  private tendInbox(orders: Order[]): void {
    const hasNews = this.wantsInbox || countSettled(orders) !== countSettled(this.orders);
    this.wantsInbox = false;
    if (hasNews && orders.length > 0) this.inbox.expect(orders.some(({ status }) => status !== 'paid'));
  }

  private restMs(isRead: boolean): number {
    if (!isRead) return this.trouble === 'unauthorized' ? REFUSED_MS : RETRY_MS;
    if (this.orders.some(isUnpaid)) return UNPAID_MS;
    // A late payment may revive an order, and the shop may refund one.
    return Math.min(this.orders.length > 0 ? SETTLED_MS : Infinity, this.entryRestMs());
  }

  private entryRestMs(): number {
    const { entry, feed } = this;
    if (entry?.state !== 'waiting') return Infinity;
    if (entry.position !== null) return Math.min(RETRY_MS + entry.position * MS_PER_PLACE, FAR_BACK_MS);
    return Math.max(RETRY_MS, Math.min(FAR_BACK_MS, Date.parse(feed.sale?.startsAt ?? entry.createdAt) - feed.nowMs()));
  }
}
