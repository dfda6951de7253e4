// The types of `flashsale/widget`. The build copies this file to dist/web/widget, from where the path below holds too.
import type { Cart, Order, Problem } from '../../../src/client/index.js';

export interface FlashSaleElement extends HTMLElement {
  sale: string;
  baseUrl: string;
  /** Gives the buyer's JWT, or nothing if nobody is signed in. Asked again when the token ends or is refused. */
  getToken?: () => string | null | undefined | Promise<string | null | undefined>;
  /** For a sale with `challenge: captcha`: shows the provider's check, and gives its response. */
  solveCaptcha?: (siteKey: string) => Promise<string>;
  /** The shop's own words. Each key is one of the widget's English texts. Assign a new object to change them. */
  texts?: Record<string, string>;
  /** Asks for the token, and reads the sale and the orders, again now. */
  refresh(): void;
}

/** Something that has happened to the buyer, for analytics. */
export interface Step {
  step: 'joined' | 'admitted' | 'entered' | 'ordered' | 'refused' | 'paid' | 'expired';
  saleId: string;
  /** Of an entry, and of a refused order or entry. */
  sku?: string;
  /** Of a refusal. */
  code?: Problem['code'];
  /** Of an order or a cart. */
  orderId?: string;
  amount?: number;
  currency?: string;
}

declare global {
  interface HTMLElementTagNameMap {
    'flash-sale': FlashSaleElement;
  }

  interface GlobalEventHandlersEventMap {
    'flashsale-checkout': CustomEvent<Order | Cart>;
    'flashsale-step': CustomEvent<Step>;
  }
}
