import { html, LitElement, type PropertyValues, type TemplateResult, unsafeCSS } from 'lit';
import type { FlashSaleElement } from './public/widget.js';
import { Visit } from './state/visit.js';
import styles from './styles.css?inline';
import { saleView } from './views/sale.js';
import { wordsIn } from './words.js';

/** `<flash-sale>`. docs/widget.md describes it. */
class FlashSale extends LitElement implements FlashSaleElement {
  static override styles = unsafeCSS(styles);
  static override properties = {
    sale: {},
    baseUrl: { attribute: 'base-url' },
    language: { attribute: 'lang' },
    getToken: { attribute: false },
  };

  declare sale: string;
  declare baseUrl: string;
  declare getToken: FlashSaleElement['getToken'];
  declare solveCaptcha: FlashSaleElement['solveCaptcha'];
  declare private language: string | null;
  private visit?: Visit;

  refresh(): void {
    this.visit?.refresh();
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.requestUpdate();
  }

  override disconnectedCallback(): void {
    super.disconnectedCallback();
    this.leave();
  }

  protected override willUpdate(changed: PropertyValues<this>): void {
    if (changed.has('sale') || changed.has('baseUrl')) this.leave();
    if (changed.has('getToken')) this.visit?.renewToken();
    if (this.isConnected && this.sale) this.visit ??= new Visit(this, this.baseUrl ?? SCRIPT_FOLDER, this.sale);
    this.visit?.shopper?.tend();
  }

  protected override render(): TemplateResult | undefined {
    if (!this.visit) return undefined;
    const words = wordsIn(this.language || this.closest('[lang]')?.getAttribute('lang') || navigator.language);
    const { feed, shopper, isSignedOut } = this.visit;
    const view = {
      ...words,
      feed,
      shopper,
      isSignedOut,
      redraw: () => this.requestUpdate(),
      focus: (selector: string) => void this.moveFocus(selector),
      checkOut: (detail: object) =>
        void this.dispatchEvent(new CustomEvent('flashsale-checkout', { detail, bubbles: true, composed: true })),
    };
    return html`<div class="sale" lang=${words.language}>${saleView(view)}</div>`;
  }

  private async moveFocus(selector: string): Promise<void> {
    await this.updateComplete;
    const target = this.renderRoot.querySelector<HTMLElement>(selector);
    target?.focus({ preventScroll: true });
    target?.scrollIntoView({ block: 'nearest' });
  }

  private leave(): void {
    this.visit?.end();
    this.visit = undefined;
  }
}

const SCRIPT_FOLDER = import.meta.url.replace(/\/[^/?#]*([?#].*)?$/, '');

// A page may load the script from two addresses.
if (!customElements.get('flash-sale')) customElements.define('flash-sale', FlashSale);
