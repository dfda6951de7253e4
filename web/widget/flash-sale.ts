import { html, LitElement, type PropertyValues, type TemplateResult, unsafeCSS } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { CHINESE } from './chinese.js';
import type { FlashSaleElement } from './public/widget.js';
import type { Button, Screen } from './screen/model.js';
import { screenOf } from './screen/screen.js';
import { Visit } from './state/visit.js';
import styles from './styles.css?inline';
import { saleView } from './views/sale.js';
import { Steady } from './views/steady.js';
import { Taps } from './views/taps.js';
import type { View } from './views/view.js';
import { type Words, wordsIn } from './words.js';

/** `<flash-sale>`. docs/widget.md describes it. */
class FlashSale extends LitElement implements FlashSaleElement {
  static override styles = unsafeCSS(styles);
  static override properties = {
    sale: {},
    baseUrl: { attribute: 'base-url' },
    language: { attribute: 'lang' },
    getToken: { attribute: false },
    texts: { attribute: false },
  };
  /** The keys of `texts`. */
  static readonly textKeys = Object.keys(CHINESE);

  declare sale: string;
  declare baseUrl: string;
  declare getToken: FlashSaleElement['getToken'];
  declare solveCaptcha: FlashSaleElement['solveCaptcha'];
  declare texts: FlashSaleElement['texts'];
  declare private language: string | null;
  private visit?: Visit;
  private screen?: Screen;
  private words?: Words & { locale: string };
  private readonly taps = new Taps();
  private readonly steady = new Steady(this);

  constructor() {
    super();
    const onClick = (event: MouseEvent): void => {
      this.taps.note(event);
      // The start may have come since the last drawing.
      this.requestUpdate();
      this.performUpdate();
    };
    this.addEventListener('click', onClick, { capture: true });
  }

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
    if (changed.has('texts')) {
      this.words = undefined;
      const unknown = Object.keys(this.texts ?? {}).filter((key) => !(key in CHINESE));
      if (unknown.length > 0) console.error(`<flash-sale> has no such texts: ${JSON.stringify(unknown)}`);
    }
    if (this.isConnected && this.sale) this.visit ??= new Visit(this, this.baseUrl ?? SCRIPT_FOLDER, this.sale);
    this.visit?.shopper?.tend();
  }

  protected override render(): TemplateResult | undefined {
    const { visit } = this;
    if (!visit) return undefined;
    const words = this.wordsNow();
    this.screen = screenOf(visit.facts(), words);
    const view: View = {
      t: words.t,
      act: (action) => void visit.press({}, action),
      press: (button, event) => void this.press(visit, button, event),
      typeCode: (code) => visit.shopper?.typeCode(code),
      applyCode: () => visit.shopper?.applyCode(),
    };
    // The next buyer must not find the last one's code in the field.
    const drawn = keyed(visit.buyerChanges, saleView(view, this.screen));
    return html`<div class="sale" lang=${words.language} tabindex="-1">${drawn}</div>`;
  }

  protected override updated(): void {
    if (this.screen) this.visit?.shopper?.noteShown(this.screen);
  }

  private wordsNow(): Words {
    const named = this.language || this.closest('[lang]')?.getAttribute('lang') || navigator.language;
    // A page that names no region writes dates as its reader does.
    const locale = navigator.language.startsWith(`${named}-`) ? navigator.language : named;
    if (this.words?.locale !== locale) this.words = { ...wordsIn(locale, this.texts), locale };
    return this.words;
  }

  private async press(visit: Visit, button: Button, { currentTarget }: MouseEvent): Promise<void> {
    const { action, question } = button;
    if (!action || button.isBusy || !this.taps.spendOn(action)) return;
    if (action.kind === 'point') {
      const field =
        action.at === 'code' ? this.renderRoot.querySelector('.access') : (currentTarget as Element).closest('.card');
      visit.shopper?.applyCode();
      return field?.querySelector('input')?.focus();
    }
    if (!(await visit.press(button, action))) return this.taps.refund();
    await this.updateComplete;
    const next = question ? '.question' : NEXT_STEPS[action.kind];
    if (next) this.steady.focus(`.dock ${next}`);
  }

  private leave(): void {
    this.visit?.end();
    this.visit = undefined;
  }
}

const NEXT_STEPS: Record<string, string | undefined> = { buy: '.order', enter: '.entry', join: '.room' };

const SCRIPT_FOLDER = import.meta.url.replace(/\/[^/?#]*([?#].*)?$/, '');

// A page may load the script from two addresses.
if (!customElements.get('flash-sale')) customElements.define('flash-sale', FlashSale);
