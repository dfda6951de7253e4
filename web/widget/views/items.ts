import { html, nothing, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { Item } from '../../../src/client/index.js';
import type { Shopper } from '../state/shopper.js';
import { type Offer, offerOf } from './offer.js';
import { button, countdown, type Drawn, icon } from './parts.js';
import type { SaleView } from './view.js';

/** By time slot, earliest first and those that are over last. Within one, by group. */
export function itemsView(view: SaleView): TemplateResult {
  const { sale, feed } = view;
  const slots = gather(sale.items, ({ startsAt, endsAt }) => `${startsAt ?? sale.startsAt} ${endsAt ?? sale.endsAt}`);
  const rankOf = ([key, [item]]: [string, Item[]]): string =>
    `${Number(feed.status(item) === 'ended')} ${Number(hasSlot(item!))} ${key}`;
  slots.sort((a, b) => (rankOf(a) < rankOf(b) ? -1 : 1));
  return html`<div class="items" tabindex="-1">
    ${repeat(
      slots,
      ([key]) => key,
      ([, items]) => html`
        ${slotHeading(view, items[0]!)}
        ${repeat(
          gather(items, ({ group }) => group ?? '').sort(([a], [b]) => Number(a !== '') - Number(b !== '')),
          ([id]) => id,
          ([, members]) => group(view, members),
        )}
      `,
    )}
  </div>`;
}

function gather(items: Item[], keyOf: (item: Item) => string): [string, Item[]][] {
  const gathered = new Map<string, Item[]>(items.map((item) => [keyOf(item), []]));
  for (const item of items) gathered.get(keyOf(item))!.push(item);
  return [...gathered];
}

function hasSlot({ startsAt, endsAt }: Item): boolean {
  return startsAt !== null || endsAt !== null;
}

function slotHeading(view: SaleView, item: Item): Drawn {
  const { sale, feed, t, time } = view;
  if (!hasSlot(item)) return undefined;
  const [startsAt, endsAt] = [item.startsAt ?? sale.startsAt, item.endsAt ?? sale.endsAt];
  const [label, to] = feed.hasPassed(startsAt) ? [t('Ends in'), endsAt] : [t('Starts in'), startsAt];
  return html`<div class="slot">
    <h3>${icon('clock')} ${t('From {time}', { time: time(startsAt) })}</h3>
    <p>${feed.status(item) === 'ended' ? t('Ended') : html`${label} ${countdown(view, to)}`}</p>
  </div>`;
}

function group(view: SaleView, items: Item[]): TemplateResult {
  const { sale, t } = view;
  const first = items[0]!;
  const title = items.find(({ metadata }) => metadata.groupTitle)?.metadata.groupTitle ?? first.group;
  const count = sale.groups.find(({ id }) => id === first.group)?.limitPerBuyer;
  return html`
    ${
      first.group === null
        ? undefined
        : html`<div class="group">
            <h3 aria-level=${hasSlot(first) ? 4 : nothing}>${title}</h3>
            ${count ? html`<p>${t('Limit: {count} for each buyer', { count })}</p>` : undefined}
          </div>`
    }
    <div class="cards">
      ${repeat(
        items,
        ({ sku }) => sku,
        (item) => card(view, item),
      )}
    </div>
  `;
}

function card(view: SaleView, item: Item): TemplateResult {
  const { sale, shopper, t, money } = view;
  const { title, price, metadata } = item;
  const listPrice = /^\d{1,15}$/.test(metadata.listPrice ?? '') ? Number(metadata.listPrice) : 0;
  const offer = offerOf(view, item);
  return html`<div class="card" part="item" role="group" aria-label=${title}>
    ${metadata.image ? html`<img src=${metadata.image} alt="" loading="lazy" />` : undefined}
    <div class="about">
      <p class="title">${title}</p>
      ${metadata.description ? html`<p class="hint">${metadata.description}</p>` : undefined}
      <p class="price">
        <strong>${price === 0 ? t('Free') : money(price, sale.currency)}</strong>
        ${listPrice > price ? html`<s><span class="unseen">${t('Usually')} </span>${money(listPrice, sale.currency)}</s>` : undefined}
      </p>
      ${stock(view, item)} ${offer.note ? html`<p class="hint">${offer.note}</p>` : undefined}
      ${controls(view, item, offer, shopper)}
    </div>
  </div>`;
}

function stock({ feed, t }: SaleView, item: Item): Drawn {
  if (feed.status(item) === 'ended') return undefined;
  const { stock: total, available, availability } = item;
  const texts = {
    available: available === null ? t('In stock') : t('{count} left', { count: available }),
    reserved: t('All taken, but some may return'),
    sold_out: t('None left'),
  };
  return html`<p class="stock hint">
    ${available === null ? undefined : html`<progress aria-hidden="true" max=${total || 1} value=${available}></progress>`}
    ${texts[availability]}
  </p>`;
}

function controls(view: SaleView, item: Item, { label, action }: Offer, shopper: Shopper | undefined): TemplateResult {
  const { sale, t } = view;
  const { sku } = item;
  const id = `item ${sku}`;
  const draw = (stepper: Drawn, text: string, onPress?: () => unknown, look?: 'plain'): TemplateResult =>
    html`<div class="controls">${stepper} ${button(view, { id, label: text, onPress, look })}</div>`;
  if (!action || !shopper) return draw(undefined, t(label));

  const { kind, maxQuantity } = action;
  if (kind === 'add') {
    const put = (quantity: number): void => shopper.putInCart(sku, quantity);
    const inCart = shopper.cart().find((line) => line.item === item)?.quantity;
    if (!inCart) return draw(undefined, t(label), () => put(1));
    return draw(quantityField(view, inCart, maxQuantity, put), t('Remove'), () => put(0), 'plain');
  }
  const enter = async (quantity: number): Promise<unknown> =>
    (await shopper.enterLine(id, sale, { item, quantity })) && view.focus('.entry');
  // Only an entry of the same quantity keeps its place.
  if (kind === 'change') return draw(undefined, t(label), () => enter(maxQuantity));
  const quantity = Math.min(shopper.quantities.get(sku) ?? 1, maxQuantity);
  const choose = (chosen: number): void => {
    shopper.quantities.set(sku, chosen);
    view.redraw();
  };
  const onPress = async (): Promise<unknown> =>
    kind === 'buy' ? (await shopper.buy(id, sale, [{ item, quantity }])) && view.focus('.order') : enter(quantity);
  return draw(quantityField(view, quantity, maxQuantity, choose), t(label), onPress);
}

function quantityField({ t }: SaleView, quantity: number, max: number, choose: (quantity: number) => void): Drawn {
  if (Math.max(max, quantity) === 1) return undefined;
  const bounded = (wanted: number): number => Math.max(1, Math.min(max, Math.trunc(wanted) || 1));
  const step = (by: number, name: 'plus' | 'minus', label: string): TemplateResult =>
    html`<button
      class="tool"
      aria-label=${label}
      aria-disabled=${bounded(quantity + by) === quantity ? 'true' : nothing}
      @click=${() => choose(bounded(quantity + by))}
    >
      ${icon(name)}
    </button>`;
  const onChange = ({ target }: { target: HTMLInputElement }): void => {
    const chosen = bounded(Number(target.value));
    target.value = String(chosen);
    choose(chosen);
  };
  return html`<div class="quantity">
    ${step(-1, 'minus', t('Fewer'))}
    <input inputmode="numeric" aria-label=${t('Quantity')} .value=${String(quantity)} @change=${onChange} />
    ${step(1, 'plus', t('More'))}
  </div>`;
}
