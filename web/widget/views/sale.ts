import { html, type TemplateResult } from 'lit';
import { accessView } from './access.js';
import { cartView } from './cart.js';
import { entryView } from './entry.js';
import { itemsView } from './items.js';
import { ordersView } from './orders.js';
import { button, countdown, type Drawn, figure, icon, panel } from './parts.js';
import { refusalText } from './refusals.js';
import { roomView } from './room.js';
import type { SaleView, View } from './view.js';

/** The whole widget. Orders stay when the sale has gone, since they can still be paid. */
export function saleView(view: View): TemplateResult {
  const { sale } = view.feed;
  const seen = sale && { ...view, sale };
  return html`
    ${seen ? header(seen) : absence(view)} ${signIn(view)} ${news(view)} ${entryView(view)} ${ordersView(view)}
    ${seen && accessView(seen)} ${seen && roomView(seen)}
    <slot name="captcha"></slot>
    ${seen && itemsView(seen)}
    <div class="dock">
      <div role="alert">${notice(view)}</div>
      ${seen && cartView(seen)}
    </div>
  `;
}

function header(view: SaleView): TemplateResult {
  const { sale, feed, t } = view;
  const status = feed.status();
  const badges = { scheduled: t('Coming soon'), live: t('On sale now'), paused: t('Paused'), ended: t('Ended') };
  const limit = sale.limitPerBuyer;
  return html`<div class="header" part="header">
    <div class="titles">
      <p class="badges">
        <span class="badge" role="status">${badges[status]}</span>
        ${sale.test ? html`<span class="badge">${t('Rehearsal')}</span>` : undefined}
        ${limit === null ? undefined : html`<span>${t('Limit: {count} for each buyer', { count: limit })}</span>`}
        ${status === 'ended' ? undefined : follow(view)}
      </p>
      <h2>${sale.title}</h2>
    </div>
    ${status === 'scheduled' ? figure(t('Starts in'), countdown(view, sale.startsAt)) : undefined}
    ${status === 'live' ? figure(t('Ends in'), countdown(view, sale.endsAt)) : undefined}
  </div>`;
}

function absence({ feed, t }: View): TemplateResult {
  const text = feed.trouble === 'not_found' ? t('This sale is not available') : t('Loading the sale…');
  return html`<div class="absence" role="status"><h2>${text}</h2></div>`;
}

function signIn({ isSignedOut, feed, t }: View): Drawn {
  if (!isSignedOut || feed.status() === 'ended') return undefined;
  const more = html`<slot name="sign-in"></slot>`;
  return panel({ name: 'sign-in', icon: 'info', title: t('Sign in to take part'), more });
}

function follow(view: View): Drawn {
  const { shopper, t } = view;
  if (!shopper) return undefined;
  const { follows } = shopper.kept;
  const label = follows ? t('Stop following') : t('Follow this sale');
  return button(view, { id: 'follow', label, onPress: () => shopper.follow('follow', !follows) });
}

/** There even while it is empty, since a screen reader reads out only changes to a region that it knows. */
function news({ shopper, t, time }: View): TemplateResult {
  return html`<div class="news" role="log" aria-label=${t('News from the shop')}>
    ${shopper?.news.announcements.map(
      ({ createdAt, data }) =>
        html`<p>
          ${icon('bell')}<span>${data.text} <small>${time(createdAt)}</small></span>
        </p>`,
    )}
  </div>`;
}

/** It stays in sight, however far down the button was. */
function notice(view: View): Drawn {
  const { shopper, feed, t } = view;
  if (shopper?.failure) {
    return html`<div class="notice" part="notice">
      ${icon('info')}
      <p>${refusalText(view, shopper.failure)}</p>
      <button class="tool" aria-label=${t('Close')} @click=${() => shopper.dismissFailure()}>${icon('close')}</button>
    </div>`;
  }
  const trouble = shopper?.account.trouble ?? feed.trouble;
  if (!trouble || trouble === 'not_found') return undefined;
  const text = trouble === 'unauthorized' ? t('Please sign in again.') : t('The shop cannot be reached. Trying again…');
  return html`<div class="notice" part="notice">
    ${icon('info')}
    <p>${text}</p>
  </div>`;
}
