import type { LitElement, ReactiveController } from 'lit';

/** Keeps the page's scroll and the buyer's focus where they were, whatever a drawing takes away. */
export class Steady implements ReactiveController {
  /** The focused element, and those around it that could take over. */
  private heirs: HTMLElement[] = [];

  constructor(private readonly host: LitElement) {
    host.addController(this);
  }

  focus(selector: string): void {
    this.host.renderRoot.querySelector<HTMLElement>(selector)?.focus({ preventScroll: true });
  }

  hostUpdate(): void {
    this.heirs = [];
    let heir = this.host.shadowRoot?.activeElement;
    for (; heir; heir = heir.parentElement?.closest('[tabindex]')) this.heirs.push(heir as HTMLElement);

    // At the end of a page, a widget that got shorter would pull all its cards down.
    const sale = this.host.renderRoot.querySelector<HTMLElement>('.sale');
    if (!sale) return;
    const spareHeight = document.documentElement.scrollHeight - scrollY - innerHeight;
    sale.style.minHeight =
      scrollY > 0 ? `${Math.max(0, sale.getBoundingClientRect().height - Math.max(0, spareHeight))}px` : '';
  }

  hostUpdated(): void {
    const heir = this.heirs.find((element) => element.getClientRects().length > 0);
    if (heir !== this.heirs[0]) heir?.focus({ preventScroll: true });
  }
}
