import type { BuyerClient, Cart, Item, Location, Order, Problem, Result, Sale } from '../../../src/client/index.js';
import type { FlashSaleElement } from '../public/widget.js';
import { Account } from './account.js';
import { refusalOfThrown, solveCaptcha } from './captcha.js';
import { holdsUnits } from './limits.js';
import { type Kept, Memory } from './memory.js';
import { News } from './news.js';
import { RoomWait } from './room-wait.js';
import type { SaleFeed } from './sale-feed.js';

export interface Line {
  item: Item;
  quantity: number;
}

export interface Page extends Pick<FlashSaleElement, 'solveCaptcha'> {
  requestUpdate(): void;
}

/** An action that did not succeed. With no problem, its outcome is unknown. */
export interface Failure {
  problem?: Problem;
  sku?: string;
}

/** One buyer in one sale: what they have, and what they can do. */
export class Shopper {
  readonly account: Account;
  readonly room: RoomWait;
  readonly news: News;
  /** The id of the button whose action is under way. There is one at a time. */
  busyWith?: string;
  failure?: Failure;
  /** Chosen on each item's card, where there is no cart. */
  readonly quantities = new Map<string, number>();
  private readonly memory: Memory;

  constructor(
    private readonly page: Page,
    private readonly feed: SaleFeed,
    private readonly client: BuyerClient,
    buyer: string,
    private readonly signal: AbortSignal,
  ) {
    const onChange = (): void => page.requestUpdate();
    const onOtherTab = (before: Kept): void => {
      if (before.actedAtMs !== this.kept.actedAtMs) this.account.refresh();
      onChange();
    };
    this.memory = new Memory(`flashsale:${feed.baseUrl}:${feed.saleId}:${buyer}`, onOtherTab, signal);
    this.account = new Account(client, feed, onChange, signal);
    this.room = new RoomWait(client, feed, this.memory, {
      wantsTurn: () => this.wantsTurn(),
      solveCaptcha: (siteKey) => solveCaptcha(page, siteKey),
      onChange,
    });
    this.news = new News(client, feed.saleId, () => this.account.refresh());
    signal.addEventListener('abort', () => {
      this.room.stop();
      this.news.listen(false);
    });
  }

  get kept(): Kept {
    return this.memory.kept;
  }

  /** Brings what runs in the background into line with the state and the time. */
  tend(): void {
    this.room.tend();
    // A browser has six connections to a host, and a stream keeps one. Hidden tabs give theirs back.
    this.news.listen(this.kept.follows === true && !document.hidden);
    // Done, though the reply was lost or went to another device.
    for (const { sku } of this.kept.cart ?? []) if (this.hasUnpaid(sku)) this.putInCart(sku, 0);
    const { failure, account } = this;
    const hasEntered = account.entry?.state === 'waiting' && account.entry.sku === failure?.sku;
    if (failure && !failure.problem && (hasEntered || this.hasUnpaid(failure.sku))) this.failure = undefined;
  }

  titleOf(sku: string): string {
    return this.feed.item(sku)?.title ?? new Map(this.kept.titles).get(sku) ?? sku;
  }

  hasUnpaid(sku: string | undefined): boolean {
    return this.account.orders.some((order) => order.sku === sku && order.status === 'pending_payment');
  }

  cart(): Line[] {
    return (this.feed.sale?.carts ? (this.kept.cart ?? []) : []).flatMap(({ sku, quantity }) => {
      const item = this.feed.item(sku);
      return item ? [{ item, quantity }] : [];
    });
  }

  putInCart(sku: string, quantity: number): void {
    const quantities = new Map(this.kept.cart?.map((line) => [line.sku, line.quantity])).set(sku, quantity);
    const cart = Array.from(quantities, ([sku, quantity]) => ({ sku, quantity }));
    this.memory.keep({ cart: cart.filter((line) => line.quantity > 0) });
    this.dismissFailure();
  }

  setCode(code: string): void {
    this.memory.keep({ code: code.trim() || undefined });
  }

  dismissFailure(): void {
    this.failure = undefined;
    this.page.requestUpdate();
  }

  /** Gives whether there is a new order. */
  buy(button: string, sale: Sale, lines: Line[]): Promise<boolean> {
    const items = lines.map(({ item, quantity }) => ({ sku: item.sku, quantity }));
    return this.act(button, items[0]!.sku, async () => {
      if (!this.account.isKnown && !(await this.account.read())) return undefined;
      const options = { key: this.account.nextKey() };
      const body = { ...(await this.credentials(sale, lines)), expectedAmount: amountOf(lines) };
      const result: Result<Order | Cart> = sale.carts
        ? await this.client.buyCart(sale.id, { ...body, items }, options)
        : await this.client.buy(sale.id, { ...body, ...items[0]! }, options);
      if (result.ok) {
        this.account.noteOrders('orders' in result.data ? result.data.orders : [result.data]);
        this.memory.keep({ cart: undefined });
        this.quantities.clear();
      }
      return result;
    });
  }

  enterLine(button: string, sale: Sale, line: Line): Promise<boolean> {
    const { item, quantity } = line;
    return this.act(button, item.sku, async () => {
      const options = { solveCaptcha: (siteKey: string) => solveCaptcha(this.page, siteKey), signal: this.signal };
      const isChallenged = sale.challenge !== 'off' && !sale.room;
      const solved = isChallenged ? await this.client.solveChallenge(sale.id, options) : undefined;
      if (solved?.ok === false) return solved;
      const body = { ...(await this.credentials(sale, [line])), sku: item.sku, quantity, solution: solved?.data };
      const result = await this.client.enterLine(sale.id, body);
      if (result.ok) this.account.noteEntry(result.data);
      return result;
    });
  }

  leaveLine(button: string): Promise<boolean> {
    return this.act(button, undefined, async () => {
      const result = await this.client.leaveLine(this.feed.saleId);
      if (result.ok) this.account.noteEntry(result.data);
      return result;
    });
  }

  /** With its cart, if it has one. */
  cancel(button: string, { id }: Order): Promise<boolean> {
    return this.act(button, undefined, async () => {
      const result = await this.client.cancelOrder(id);
      await this.account.read();
      return result;
    });
  }

  follow(button: string, follows: boolean): Promise<boolean> {
    const { saleId } = this.feed;
    return this.act(button, undefined, async () => {
      const result = await (follows ? this.client.followSale(saleId) : this.client.unfollowSale(saleId));
      if (result.ok) this.memory.keep({ follows });
      return result;
    });
  }

  /** Whatever comes of it, the service is read again: it may have acted and the reply been lost. */
  private async act(
    button: string,
    sku: string | undefined,
    action: () => Promise<Result<unknown> | undefined>,
  ): Promise<boolean> {
    if (this.busyWith) return false;
    this.busyWith = button;
    this.dismissFailure();
    const result = await action().catch(refusalOfThrown);
    this.busyWith = undefined;
    if (!result?.ok) {
      const problem = result?.problem.code === 'unavailable' ? undefined : result?.problem;
      this.failure = { problem, sku: problem?.sku ?? sku };
      if (problem?.code === 'pass_required') this.memory.keep({ pass: undefined });
    }
    this.memory.keep({ actedAtMs: Date.now() });
    this.account.refresh();
    this.feed.refresh();
    this.page.requestUpdate();
    return result?.ok === true;
  }

  private async credentials(sale: Sale, lines: Line[]): Promise<{ code?: string; pass?: string; location?: Location }> {
    const titles = lines.map(({ item }): [string, string] => [item.sku, item.title]);
    this.memory.keep({ titles: [...new Map([...(this.kept.titles ?? []), ...titles])] });
    const location = sale.regionIds.length > 0 ? await locate() : undefined;
    return { code: this.kept.code, pass: this.room.pass()?.pass, location };
  }

  /** One who has bought already, or has yet to type the code that everyone needs, joins by the button. */
  private wantsTurn(): boolean {
    const { isKnown, orders, entry } = this.account;
    const access = this.feed.sale?.access ?? [];
    const needsCode = access.length > 0 && access.every(({ kind }) => kind === 'code');
    return isKnown && !needsCode && !orders.some(holdsUnits) && entry?.state !== 'waiting';
  }
}

export function amountOf(lines: Line[]): number {
  return lines.reduce((sum, { item, quantity }) => sum + item.price * quantity, 0);
}

/** If the buyer says no, the service refuses and says why. */
function locate(): Promise<Location | undefined> {
  return new Promise((resolve) =>
    navigator.geolocation.getCurrentPosition(
      ({ coords }) => resolve({ lat: coords.latitude, lng: coords.longitude }),
      () => resolve(undefined),
      { timeout: 10_000, maximumAge: 60_000 },
    ),
  );
}
