import { html, type TemplateResult } from 'lit';
import { repeat } from 'lit/directives/repeat.js';
import type { CartBar, OrderCard, Panel, Screen } from '../screen/model.js';
import { button, closeButton, type Drawn, figure, icon } from './parts.js';
import type { View } from './view.js';

/**
 * The buyer's next step, which stays in sight at the foot of the window. The alert and the log are there even while they
 * are empty, since a screen reader reads out only changes to a region that it knows.
 */
export function dockView(
  view: View,
  { notices, news, panels, orders, cart, question }: Screen['dock'],
): TemplateResult {
  const isEmpty = !cart && !question && [notices, news, panels, orders].every(({ length }) => length === 0);
  return html`<div class="dock ${isEmpty ? 'empty' : ''}" part="dock" tabindex="-1">
    <div role="alert">
      ${notices.map(
        ({ text, close }) =>
          html`<div class="notice" part="notice">
            ${icon('info')}
            <p>${text}</p>
            ${close && closeButton(view, close)}
          </div>`,
      )}
    </div>
    <div role="log" aria-label=${view.t('News from the shop')}>
      ${repeat(
        news,
        ({ key }) => key,
        ({ key, text, time }) =>
          html`<div class="news">
            ${icon('bell')}
            <p>${text} <small>${time}</small></p>
            ${closeButton(view, { kind: 'close', key })}
          </div>`,
      )}
    </div>
    <div ?hidden=${question !== undefined}>
      ${ordersView(view, orders)} ${panelsView(view, panels)}
      <slot name="captcha"></slot>
      ${cart && cartView(view, cart)}
    </div>
    ${
      question &&
      html`<div class="question" part="panel" role="alertdialog" aria-labelledby="question" tabindex="-1">
        <p id="question">${question.text}</p>
        <div class="buttons">${button(view, question.no)} ${button(view, question.yes)}</div>
      </div>`
    }
  </div>`;
}

export function panelsView(view: View, panels: Panel[]): unknown {
  return repeat(
    panels,
    ({ name }) => name,
    (one) => panel(view, one),
  );
}

export function ordersView(view: View, orders: OrderCard[]): unknown {
  return repeat(
    orders,
    ({ id }) => id,
    (one) => order(view, one),
  );
}

function closer(view: View, key: string | undefined): Drawn {
  return key === undefined ? undefined : closeButton(view, { kind: 'close', key });
}

function panel(view: View, one: Panel): TemplateResult {
  const { name, tone, title, text, figures = [] } = one;
  const isWide = figures.length > 1 || one.button !== undefined;
  return html`<div class="panel ${name} ${tone ?? ''}" part="panel" tabindex="-1">
    <span class="mark">${icon(one.icon)}</span>
    <div class="says" role="status">
      <h3>${title}</h3>
      ${text && html`<p>${text}</p>`}
    </div>
    <div class="more ${isWide ? 'wide' : ''}">
      ${figures.map(figure)} ${one.button && button(view, one.button)} ${closer(view, one.closeKey)}
      ${name === 'sign-in' ? html`<slot name="sign-in"></slot>` : undefined}
    </div>
  </div>`;
}

function order(
  view: View,
  { status, name, badge, title, lines, sentences, countdown, buttons, closeKey }: OrderCard,
): TemplateResult {
  return html`<div class="order ${status}" part="order" role="group" aria-label=${name} tabindex="-1">
    <div class="top">
      <span class="badge" role="status">${badge}</span> ${countdown && figure(countdown)} ${closer(view, closeKey)}
    </div>
    <div class="says" role="status">
      ${title && html`<h3>${title}</h3>`}
      <ul>
        ${lines.map((line) => html`<li><span>${line.title}</span> <span class="amount">${line.amount}</span></li>`)}
      </ul>
      ${sentences.map((sentence) => html`<p>${sentence}</p>`)}
      <small>${name}</small>
    </div>
    ${buttons.length > 0 ? html`<div class="buttons">${buttons.map((one) => button(view, one))}</div>` : undefined}
  </div>`;
}

function cartView(view: View, cart: CartBar): TemplateResult {
  return html`<section class="cart" part="cart" aria-label=${view.t('Your cart')} tabindex="-1">
    <p class="hint" role="status">${cart.note}</p>
    <div class="bar">
      <details>
        <summary>
          <span role="status"><small>${cart.label}</small> <strong class="amount">${cart.total}</strong></span>
          ${icon('more')}
        </summary>
        <ul>
          ${cart.lines.map(
            ({ title, amount, remove }) =>
              html`<li>
                <span>${title}</span>
                <span class="amount">${amount}</span> ${closeButton(view, remove.action!, remove.label)}
              </li>`,
          )}
        </ul>
      </details>
      ${button(view, cart.button)}
    </div>
  </section>`;
}
