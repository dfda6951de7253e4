import type { BuyerClient, Cart, NewEntry, Order, Result } from '../../../src/client/index.js';
import type { FlashSaleElement, Step } from '../public/widget.js';
import {
  type Buyer,
  type Cause,
  countSettled,
  type Failure,
  hasUnpaid,
  type Kept,
  type Line,
} from '../screen/facts.js';
import { heldBy } from '../screen/limits.js';
import type { Action, Button, Screen } from '../screen/model.js';
import { AccessCheck } from './access-check.js';
import { Account } from './account.js';
import { failureOfThrown, solveCaptcha } from './challenges.js';
import { Inbox } from './inbox.js';
import { locate } from './location.js';
import { Memory } from './memory.js';
import { RoomWait } from './room-wait.js';
import type { SaleFeed } from './sale-feed.js';
import { stepsOf } from './steps.js';

// Enough for three steps of each order that is read.
const MAX_KEYS = 3000;

export interface Page extends Pick<FlashSaleElement, 'solveCaptcha' | 'dispatchEvent'> {
  requestUpdate(): void;
}

/** One buyer in one sale: it gathers what they have, and does what they ask. */
export class Shopper {
  readonly account: Account;
  readonly room: RoomWait;
  readonly access: AccessCheck;
  readonly memory: Memory;
  private readonly inbox: Inbox;
  /** Until it is applied. Each different wrong code counts against the buyer, so none is sent half typed. */
  private typedCode?: string;
  private busyWith?: string;
  private askingFor?: string;
  private checkout?: Buyer['checkout'];
  private failure?: Failure;

  constructor(
    private readonly page: Page,
    private readonly feed: SaleFeed,
    private readonly client: BuyerClient,
    buyerId: string,
    private readonly signal: AbortSignal,
  ) {
    const onChange = (): void => page.requestUpdate();
    const onOtherTab = (before: Kept): void => {
      if (before.actedAtMs !== this.kept.actedAtMs) this.account.refresh();
      if (before.code !== this.kept.code) this.access.refresh();
      onChange();
    };
    this.memory = new Memory(`flashsale:${feed.baseUrl}:${feed.saleId}:${buyerId}`, onOtherTab, signal);
    this.memory.keep({ sinceMs: this.kept.sinceMs ?? feed.nowMs() });
    this.inbox = new Inbox(client, feed.saleId, { onChange, onStreamed: () => this.account.refresh() }, signal);
    this.account = new Account(client, feed, this.inbox, onChange, signal);
    this.room = new RoomWait(client, feed, this.memory, {
      wantsTurn: () => this.wantsTurn(),
      solveCaptcha: (siteKey) => solveCaptcha(page, siteKey),
      onRefusal: (cause) => this.noteRefusal(cause),
      onChange,
    });
    const onAccess = (access: Buyer['access']): void => {
      if (access?.startsAt) this.room.noteAccess(access.codeAccepted);
      onChange();
    };
    this.access = new AccessCheck(client, feed, this.memory, onAccess, signal);
    signal.addEventListener('abort', () => {
      this.room.stop();
      this.inbox.listen(false);
    });
  }

  private get kept(): Kept {
    return this.memory.kept;
  }

  facts(): Buyer {
    const { kept, busyWith, askingFor, checkout, failure } = this;
    const { isKnown, orders, entry, isPassedOver } = this.account;
    const { isWaiting, progress, cause } = this.room;
    const code = this.typedCode ?? kept.code ?? '';
    return {
      kept,
      isKnown,
      orders,
      entry,
      isPassedOver,
      busyWith,
      askingFor,
      checkout,
      failure,
      code,
      ...this.inbox.facts(),
      access: this.access.accessWith(code),
      hasGuessedTooOften: this.access.hasGuessedTooOften,
      room: { isWaiting, progress, cause },
    };
  }

  /** The buyer may be back from the shop's checkout, or from a page that was frozen. */
  refresh(): void {
    this.checkout = undefined;
    this.account.refresh({ withInbox: true });
    this.room.catchUp();
  }

  /** Brings what runs in the background into line with the state and the time. */
  tend(): void {
    this.room.tend();
    // A browser has six connections to a host, and a stream keeps one. Hidden tabs give theirs back.
    this.inbox.listen(this.kept.follows === true && !document.hidden);
    // Ordered, though the reply was lost or went to another device.
    const ordered = this.kept.cart?.filter(({ sku }) => hasUnpaid(this.account.orders, sku)) ?? [];
    if (ordered.length > 0) this.putInCart(ordered.map(({ sku }) => ({ sku, quantity: 0 })));
  }

  /** A question or a notice that has left the screen does not come back with its cause. */
  noteShown({ dock }: Screen): void {
    if (!dock.question) this.askingFor = undefined;
    if (!dock.notices.some(({ close }) => close?.kind === 'close')) this.failure = undefined;
    const { orders, entry } = this.account;
    const reported = new Set(this.kept.reported);
    for (const [key, step] of stepsOf({ kept: this.kept, orders, entry })) {
      if (reported.has(key)) continue;
      // Another tab may have been first.
      this.memory.load();
      if (this.kept.reported?.includes(key)) continue;
      this.addTo('reported', [key]);
      this.report(step);
    }
  }

  typeCode(code: string): void {
    this.typedCode = code.trim();
    this.dismiss();
  }

  applyCode(): void {
    if (this.typedCode === undefined) return;
    this.memory.keep({ code: this.typedCode || undefined });
    this.typedCode = undefined;
    this.access.refresh();
  }

  dismiss(): void {
    this.failure = this.askingFor = undefined;
    this.page.requestUpdate();
  }

  /** Gives whether it was done. There is one request at a time. */
  async press({ id, question }: Partial<Button>, action: Action, titleOf: (sku: string) => string): Promise<boolean> {
    // On an iPhone, a tap on a button leaves the focus in the field.
    this.applyCode();
    if (action.kind === 'close' && action.key) {
      this.addTo('closed', [action.key]);
      return true;
    }
    this.dismiss();
    if (question) this.askingFor = id;
    const lines = 'lines' in action ? action.lines : 'line' in action ? [action.line] : [];
    const titles = lines.map(({ sku }): [string, string] => [sku, titleOf(sku)]);
    if (titles.length > 0) this.memory.keep({ titles: [...new Map([...(this.kept.titles ?? []), ...titles])] });
    return question ? true : this.take(action, (request) => this.ask(id, lines, request));
  }

  private take(
    action: Action,
    ask: (request: () => Promise<Result<unknown> | undefined>) => Promise<boolean>,
  ): Promise<boolean> | true {
    switch (action.kind) {
      case 'buy':
        return ask(() => this.buy(action.lines, action.amount));
      case 'enter':
        return ask(() => this.enterLine(action.line));
      case 'leave':
        return ask(() => this.leaveLine());
      case 'cancel':
        return ask(() => this.cancel(action.orderId));
      case 'follow':
        return ask(() => this.follow(action.follows));
      case 'put':
        this.putInCart(action.lines);
        return true;
      case 'join':
        this.room.join();
        return true;
      case 'checkout':
        this.checkout = { id: action.detail.id, atMs: this.feed.nowMs() };
        this.dispatch('flashsale-checkout', structuredClone(action.detail));
        return true;
      default:
        return true;
    }
  }

  /** Whatever comes of it, the service is read again: it may have acted and the reply been lost. */
  private async ask(
    button: string | undefined,
    lines: Line[],
    request: () => Promise<Result<unknown> | undefined>,
  ): Promise<boolean> {
    if (this.busyWith) return false;
    this.busyWith = button;
    const result = await request().catch(failureOfThrown);
    this.busyWith = undefined;
    if (!result?.ok) {
      const cause: Cause = !result || result.problem.code === 'unavailable' ? { code: 'no_answer' } : result.problem;
      this.failure = { cause, lines, atMs: this.feed.nowMs(), settledOrders: countSettled(this.account.orders) };
      if (lines.length > 0) this.noteRefusal(cause, cause.sku ?? lines[0]!.sku);
    }
    this.memory.keep({ actedAtMs: Date.now() });
    this.account.refresh();
    this.feed.refresh();
    this.page.requestUpdate();
    return result?.ok === true;
  }

  /** Keeps what the refusal has taught us, so that the same is not offered again. */
  private noteRefusal(cause: Cause, sku?: string): void {
    const limit = cause.code === 'limit_reached' ? cause.limit : undefined;
    if (cause.code === 'pass_required') this.memory.keep({ pass: undefined });
    if (cause.code === 'not_eligible' || cause.code === 'banned' || limit === 'person') this.access.noteRefusal();
    if (cause.code === 'not_started') this.access.refresh();
    if (cause.code === 'limit_reached' && limit === 'lapsed') this.addTo('lapsedIds', cause.orderIds);
    if ('status' in cause) this.report({ step: 'refused', code: cause.code, sku });
  }

  private async buy(items: Line[], expectedAmount: number): Promise<Result<unknown> | undefined> {
    const { id, carts } = this.feed.sale!;
    if (!this.account.isKnown && !(await this.account.read())) return undefined;
    const options = { key: this.account.nextKey() };
    const body = { ...(await this.credentials()), expectedAmount };
    const result: Result<Order | Cart> = carts
      ? await this.client.buyCart(id, { ...body, items }, options)
      : await this.client.buy(id, { ...body, ...items[0]! }, options);
    if (result.ok) {
      this.account.noteOrders('orders' in result.data ? result.data.orders : [result.data]);
      this.memory.keep({ cart: undefined });
    }
    return result;
  }

  private async enterLine(line: Line): Promise<Result<unknown>> {
    const { id, challenge, room } = this.feed.sale!;
    const options = { solveCaptcha: (siteKey: string) => solveCaptcha(this.page, siteKey), signal: this.signal };
    const solved = challenge !== 'off' && !room ? await this.client.solveChallenge(id, options) : undefined;
    if (solved?.ok === false) return solved;
    const result = await this.client.enterLine(id, { ...(await this.credentials()), ...line, solution: solved?.data });
    if (result.ok) this.account.noteEntry(result.data);
    return result;
  }

  private async leaveLine(): Promise<Result<unknown>> {
    const result = await this.client.leaveLine(this.feed.saleId);
    if (result.ok) this.account.noteEntry(result.data);
    return result;
  }

  /** With its cart, if it has one. */
  private async cancel(orderId: string): Promise<Result<unknown>> {
    const result = await this.client.cancelOrder(orderId);
    if (result.ok) this.addTo('lapsedIds', [orderId]);
    await this.account.read();
    return result;
  }

  private async follow(follows: boolean): Promise<Result<unknown>> {
    const { saleId } = this.feed;
    const result = await (follows ? this.client.followSale(saleId) : this.client.unfollowSale(saleId));
    if (result.ok) this.memory.keep({ follows });
    return result;
  }

  private putInCart(lines: Line[]): void {
    const bySku = new Map([...(this.kept.cart ?? []), ...lines].map((line) => [line.sku, line]));
    this.memory.keep({ cart: [...bySku.values()].filter(({ quantity }) => quantity > 0) });
  }

  private async credentials(): Promise<Pick<NewEntry, 'code' | 'pass' | 'location'>> {
    const location = this.feed.sale?.regionIds.length ? await locate() : undefined;
    return { code: this.kept.code, pass: this.room.pass()?.pass, location };
  }

  /** One who has bought already joins by the button, and one whom no rule lets in not at all. */
  private wantsTurn(): boolean {
    const { isKnown, orders, entry } = this.account;
    const access = this.access.accessWith(this.kept.code ?? '');
    const mayJoin = access ? access.startsAt !== null : this.feed.sale?.access.length === 0;
    return isKnown && mayJoin && heldBy(orders).length === 0 && entry?.state !== 'waiting';
  }

  private addTo(list: 'closed' | 'lapsedIds' | 'reported', keys: string[]): void {
    this.memory.keep({ [list]: [...new Set([...(this.kept[list] ?? []), ...keys])].slice(-MAX_KEYS) });
  }

  private report(step: Omit<Step, 'saleId'>): void {
    this.dispatch('flashsale-step', { ...step, saleId: this.feed.saleId });
  }

  private dispatch(type: string, detail: object): void {
    this.page.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true }));
  }
}
