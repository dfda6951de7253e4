import { html, nothing, type TemplateResult } from 'lit';
import { live } from 'lit/directives/live.js';
import { repeat } from 'lit/directives/repeat.js';
import type { Card, Shelf, Stepper } from '../screen/model.js';
import { button, figure, icon } from './parts.js';
import type { View } from './view.js';

export function itemsView(view: View, shelves: Shelf[]): TemplateResult {
  return html`<div class="items">
    ${repeat(
      shelves,
      ({ key }) => key,
      (one) => shelf(view, one),
    )}
  </div>`;
}

function shelf(view: View, { slot, group, cards }: Shelf): TemplateResult {
  return html`
    ${
      slot &&
      html`<div class="slot">
        <h3>${slot.title}</h3>
        ${figure(slot.countdown)}
      </div>`
    }
    ${
      group &&
      html`<div class="group">
        <h3 aria-level=${group.isInSlot ? 4 : nothing}>${group.title}</h3>
        ${group.limit && html`<p>${group.limit}</p>`}
      </div>`
    }
    <div class="cards">
      ${repeat(
        cards,
        ({ key }) => key,
        (one) => card(view, one),
      )}
    </div>
  `;
}

function card(view: View, one: Card): TemplateResult {
  const { title, image, hints, price, listPrice, sizes, left, note, stepper } = one;
  return html`<div class="card ${sizes ? 'sized' : ''}" part="item" role="group" aria-label=${title} tabindex="-1">
    ${image && html`<img src=${image} alt="" loading="lazy" />`}
    <div class="about">
      <p class="title">${title}</p>
      ${hints.map((hint) => html`<p class="hint">${hint}</p>`)}
      <p class="price">
        <strong>${price}</strong>
        ${listPrice === undefined ? undefined : html`<s>${listPrice && html`<span class="unseen">${view.t('Usually')} </span>${listPrice}`}</s>`}
      </p>
    </div>
    <div class="controls">
      ${sizes && picker(view, one.key, sizes)}
      ${left === undefined ? undefined : html`<progress aria-hidden="true" value=${left}></progress>`}
      <p class="note hint" title=${note}>${note}</p>
      <div class="actions">${stepper && quantityField(view, stepper)} ${button(view, one.button)}</div>
    </div>
  </div>`;
}

/** A size that has gone can still be chosen, for its waitlist. */
function picker(view: View, name: string, sizes: NonNullable<Card['sizes']>): TemplateResult {
  return html`<div class="sizes" role="radiogroup" aria-label=${view.t('Size')}>
    ${sizes.map(
      ({ label, isChosen, isGone, action }) =>
        html`<label class=${isGone ? 'gone' : ''} part="size">
          <input
            type="radio"
            name=${name}
            aria-label=${isGone ? view.t('{size}, sold out', { size: label }) : nothing}
            .checked=${live(isChosen)}
            @click=${() => view.act(action)}
          />${label}
        </label>`,
    )}
  </div>`;
}

function quantityField(view: View, { quantity, max, actionFor }: Stepper): TemplateResult {
  const { t } = view;
  const bounded = (wanted: number): number =>
    actionFor ? Math.max(1, Math.min(max, Math.trunc(wanted) || 1)) : quantity;
  const choose = (wanted: number): unknown => actionFor && view.act(actionFor(bounded(wanted)));
  const step = (by: number, name: 'plus' | 'minus', label: string): TemplateResult =>
    html`<button
      class="tool"
      aria-label=${label}
      aria-disabled=${bounded(quantity + by) === quantity ? 'true' : nothing}
      @click=${() => choose(quantity + by)}
    >
      ${icon(name)}
    </button>`;
  const onChange = ({ target }: { target: HTMLInputElement }): void => {
    target.value = String(bounded(Number(target.value.normalize('NFKC'))));
    choose(Number(target.value));
  };
  return html`<div class="quantity">
    ${step(-1, 'minus', t('Fewer'))}
    <input
      inputmode="numeric"
      aria-label=${t('Quantity')}
      ?readonly=${!actionFor}
      .value=${String(quantity)}
      @change=${onChange}
    />
    ${step(1, 'plus', t('More'))}
  </div>`;
}
