import { html } from 'lit';
import { amountOf } from '../state/shopper.js';
import { obstacleOf } from './offer.js';
import { button, type Drawn, icon } from './parts.js';
import type { SaleView } from './view.js';

export function cartView(view: SaleView): Drawn {
  const { sale, feed, shopper, t, money } = view;
  const lines = shopper?.cart() ?? [];
  if (!shopper || lines.length === 0 || feed.status() === 'ended') return undefined;
  const count = lines.reduce((sum, { quantity }) => sum + quantity, 0);
  // Any one line can be taken out, so the service is left to name the one that is not on sale.
  const obstacle = obstacleOf(view, feed.status());
  const buy = async (): Promise<unknown> => (await shopper.buy('cart', sale, lines)) && view.focus('.order');
  const remove = (sku: string): void => {
    shopper.putInCart(sku, 0);
    view.focus(lines.length > 1 ? 'summary' : '.items');
  };
  return html`<section class="cart" part="cart" aria-label=${t('Your cart')}>
    <details>
      <summary>
        <span role="status"
          >${t('Cart ({count})', { count })} <strong>${money(amountOf(lines), sale.currency)}</strong></span
        >
        ${icon('more')}
      </summary>
      <ul>
        ${lines.map(
          ({ item, quantity }) =>
            html`<li>
              <span>${item.title} × ${quantity}</span>
              <span>${money(item.price * quantity, sale.currency)}</span>
              <button
                class="tool"
                aria-label=${t('Remove {item}', { item: item.title })}
                @click=${() => remove(item.sku)}
              >
                ${icon('close')}
              </button>
            </li>`,
        )}
      </ul>
    </details>
    ${button(view, { id: 'cart', label: t(obstacle ?? 'Place order'), onPress: obstacle ? undefined : buy })}
  </section>`;
}
