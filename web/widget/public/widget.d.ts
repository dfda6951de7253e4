// The types of `flashsale/widget`. The build copies this file to dist/web/widget, from where the path below holds too.
import type { Cart, Order } from '../../../src/client/index.js';

export interface FlashSaleElement extends HTMLElement {
  sale: string;
  baseUrl: string;
  /** Gives the buyer's JWT, or nothing if nobody is signed in. Asked again when the token ends or is refused. */
  getToken?: () => string | null | undefined | Promise<string | null | undefined>;
  /** For a sale with `challenge: captcha`: shows the provider's check, and gives its response. */
  solveCaptcha?: (siteKey: string) => Promise<string>;
  /** Asks for the token, and reads the sale and the orders, again now. */
  refresh(): void;
}

declare global {
  interface HTMLElementTagNameMap {
    'flash-sale': FlashSaleElement;
  }

  interface GlobalEventHandlersEventMap {
    'flashsale-checkout': CustomEvent<Order | Cart>;
  }
}
