import { html, nothing, type TemplateResult } from 'lit';
import type { AccessBox, Header, Screen } from '../screen/model.js';
import { dockView, ordersView, panelsView } from './dock.js';
import { itemsView } from './items.js';
import { button, type Drawn, figure } from './parts.js';
import type { View } from './view.js';

const MAX_CODE_LENGTH = 200;

/** Draws the screen, and decides nothing. What stands above the cards has one height from the countdown to the end. */
export function saleView(view: View, { header, access, shelves, dock, past }: Screen): TemplateResult {
  return html`
    ${typeof header === 'string' ? html`<div class="absence" role="status"><h2>${header}</h2></div>` : headerView(view, header)}
    ${access && accessView(view, access)}
    <div class="floor">${itemsView(view, shelves)} ${dockView(view, dock)}</div>
    ${pastView(view, past)}
  `;
}

function headerView(view: View, { badges, title, limit, follow, countdown }: Header): TemplateResult {
  return html`<div class="header" part="header">
    <div class="top">
      <p class="badges" role="status">${badges.map((badge) => html`<span class="badge">${badge}</span>`)}</p>
      ${follow && button(view, follow)}
    </div>
    <h2>${title}</h2>
    <div class="foot">
      ${countdown && figure(countdown)}
      <p>${limit}</p>
    </div>
  </div>`;
}

function accessView(view: View, { rules, code }: AccessBox): TemplateResult {
  const { t } = view;
  const onSubmit = (event: Event): void => {
    event.preventDefault();
    view.applyCode();
  };
  return html`<div class="access" part="panel">
    <dl>
      ${rules.map(
        ({ label, value }) =>
          html`<div>
            <dt>${label}</dt>
            <dd>${value}</dd>
          </div>`,
      )}
    </dl>
    ${
      code &&
      html`<form @submit=${onSubmit}>
        <input
          value=${code.value}
          aria-label=${t('Access code')}
          placeholder=${t('Access code')}
          aria-describedby="verdict"
          aria-invalid=${code.tone === 'bad' ? 'true' : nothing}
          ?disabled=${code.isDisabled}
          maxlength=${MAX_CODE_LENGTH}
          autocomplete="off"
          autocapitalize="characters"
          spellcheck="false"
          @input=${({ target }: { target: HTMLInputElement }) => view.typeCode(target.value)}
          @change=${() => view.applyCode()}
        />
        <button class="button plain" part="button" ?disabled=${code.isDisabled}>${t('Apply')}</button>
        <p id="verdict" class="note hint ${code.tone ?? ''}" role="status">${code.verdict}</p>
      </form>`
    }
  </div>`;
}

function pastView(view: View, { panels, orders, salt }: Screen['past']): Drawn {
  const { t } = view;
  if (panels.length + orders.length === 0 && !salt) return undefined;
  return html`<div class="past" tabindex="-1">
    ${panelsView(view, panels)}
    ${salt && html`<p class="salt hint">${t('Your secret for checking the draw:')} <code>${salt}</code></p>`}
    ${orders.length > 0 ? html`<h3>${t('Your orders')}</h3>` : undefined} ${ordersView(view, orders)}
  </div>`;
}
