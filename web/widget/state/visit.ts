import type { Sale } from '../../../src/client/index.js';
import type { FlashSaleElement } from '../public/widget.js';
import { Login } from './login.js';
import { Poll, RETRY_MS } from './poll.js';
import { SaleFeed } from './sale-feed.js';
import { type Page, Shopper } from './shopper.js';

/** All that runs while an element shows one sale. */
export class Visit {
  readonly feed: SaleFeed;
  shopper?: Shopper;
  isSignedOut = false;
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

  refresh(): void {
    this.feed.resync();
    this.renewToken();
    this.shopper?.account.refresh();
  }

  renewToken(): void {
    this.login.forget();
    this.signIn?.wake();
  }

  end(): void {
    clearTimeout(this.tick);
    this.leaves.abort();
    this.shopperLeaves?.abort();
  }

  /** Draws again as each of the server's seconds begins. */
  private keepTime(): void {
    this.page.requestUpdate();
    this.tick = setTimeout(() => this.keepTime(), 1005 - (this.feed.nowMs() % 1000));
  }

  private onSale(before: Sale | undefined): void {
    const { sale, trouble } = this.feed;
    // Not before the sale is known, since that says whether there is an entry to read.
    if (trouble !== 'unavailable') {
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
    this.page.requestUpdate();
  }

  private onBuyer(buyer: string | undefined): void {
    this.isSignedOut = buyer === undefined;
    this.page.requestUpdate();
    if (buyer === this.buyer || this.leaves.signal.aborted) return;
    this.buyer = buyer;
    this.shopperLeaves?.abort();
    const { signal } = (this.shopperLeaves = new AbortController());
    this.shopper =
      buyer === undefined ? undefined : new Shopper(this.page, this.feed, this.login.client(signal), buyer, signal);
  }
}
