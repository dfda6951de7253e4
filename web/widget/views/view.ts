import type { Cart, Order, Sale } from '../../../src/client/index.js';
import type { SaleFeed } from '../state/sale-feed.js';
import type { Shopper } from '../state/shopper.js';
import type { Words } from '../words.js';

/** What each part of the widget is drawn from. */
export interface View extends Words {
  feed: SaleFeed;
  shopper?: Shopper;
  isSignedOut: boolean;
  redraw(): void;
  /** After the next drawing. */
  focus(selector: string): void;
  checkOut(detail: Order | Cart): void;
}

/** While the sale can be seen. */
export interface SaleView extends View {
  sale: Sale;
}
