import type { Sale } from '../../../src/client/index.js';
import type { FlashSaleElement } from '../public/widget.js';
import type { Choices, Facts } from '../screen/facts.js';
import type { Action, Button } from '../screen/model.js';
import { titleOf } from '../screen/wording.js';
import { Login } from './login.js';
import { Poll, RETRY_MS } from './poll.js';
import { SaleFeed } from './sale-feed.js';
import { type Page, Shopper } from './shopper.js';

/** All that runs while an element shows one sale. */
export class Visit {
  shopper?: Shopper;
  /** How often a buyer has left. */
  buyerChanges = 0;
  private readonly feed: SaleFeed;
  private isSignedOut = false;
  /** Of a visitor who has not signed in yet. */
  private choices: Choices = {};
  private buyer?: string;
  private shopperLeaves?: AbortController;
  private readonly leaves = new AbortController();
  private readonly login: Login;
  private signIn?: Poll;
  private tick?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly page: Page & Pick<FlashSaleElement, 'getToken'>,
    baseUrl: string,
    saleId: string,
  ) {
    const { signal } = this.leaves;
    const listener = {
      isShopping: () => this.shopper?.room.isAdmitted() ?? !this.feed.sale?.room,
      onRead: (before: Sale | undefined) => this.onSale(before),
    };
    this.feed = new SaleFeed(baseUrl, saleId, listener, signal);
    this.login = new Login(page, this.feed, (buyer) => this.onBuyer(buyer));
    // The buyer may be back from the shop's login or checkout.
    const onReturn = (): void => (document.hidden ? page.requestUpdate() : this.refresh());
    document.addEventListener('visibilitychange', onReturn, { signal });
    addEventListener('online', onReturn, { signal });
    this.keepTime();
  }

  facts(): Facts {
    const { feed, shopper, isSignedOut } = this;
    const { sale, openedAtMs, readAtMs } = feed;
    const trouble = shopper?.account.trouble ?? feed.trouble;
    const choices = { ...shopper?.memory.kept.choices, ...this.choices };
    return { nowMs: feed.nowMs(), openedAtMs, readAtMs, sale, trouble, isSignedOut, choices, buyer: shopper?.facts() };
  }

  /** Gives whether it was done. */
  async press(button: Partial<Button>, action: Action): Promise<boolean> {
    const facts = this.facts();
    this.page.requestUpdate();
    if (action.kind === 'choose') {
      this.choices = { ...this.choices, [action.card]: { ...facts.choices[action.card], ...action.choice } };
      this.handOverChoices();
    }
    return (await this.shopper?.press(button, action, (sku) => titleOf(facts, sku))) ?? true;
  }

  refresh(): void {
    this.feed.resync();
    this.renewToken();
    this.shopper?.refresh();
  }

  renewToken(): void {
    this.login.forget();
    this.signIn?.wake();
    // Its claims may be others.
    this.shopper?.access.refresh();
  }

  end(): void {
    clearTimeout(this.tick);
    this.leaves.abort();
    this.shopperLeaves?.abort();
  }

  /** Draws again each second, in step with the sale's start. */
  private keepTime(): void {
    const sinceStartMs = this.feed.nowMs() - (this.feed.sale ? Date.parse(this.feed.sale.startsAt) : 0);
    this.page.requestUpdate();
    this.tick = setTimeout(() => this.keepTime(), 1005 - (((sinceStartMs % 1000) + 1000) % 1000));
  }

  private handOverChoices(): void {
    const memory = this.shopper?.memory;
    if (!memory) return;
    memory.keep({ choices: { ...memory.kept.choices, ...this.choices } });
    this.choices = {};
  }

  private onSale(before: Sale | undefined): void {
    const { sale, hasClock } = this.feed;
    // Not before the sale is known, since that says whether there is an entry to read.
    if (hasClock && this.feed.trouble !== 'unavailable') {
      const ask = (): Promise<number> =>
        this.login.token().then(
          () => Infinity,
          () => RETRY_MS,
        );
      this.signIn ??= new Poll(ask, this.leaves.signal);
    }
    const account = this.shopper?.account;
    const hasMoved = sale?.status !== before?.status && account?.entry?.state === 'waiting';
    if (hasMoved || sale?.line !== before?.line) account?.refresh();
    if (JSON.stringify(sale?.access) !== JSON.stringify(before?.access)) this.shopper?.access.refresh();
    this.page.requestUpdate();
  }

  private onBuyer(buyer: string | undefined): void {
    this.isSignedOut = buyer === undefined;
    this.page.requestUpdate();
    if (buyer === this.buyer || this.leaves.signal.aborted) return;
    if (this.shopper) this.buyerChanges++;
    this.buyer = buyer;
    this.shopperLeaves?.abort();
    const { signal } = (this.shopperLeaves = new AbortController());
    this.shopper =
      buyer === undefined ? undefined : new Shopper(this.page, this.feed, this.login.client(signal), buyer, signal);
    this.handOverChoices();
  }
}
