import { html, nothing, type TemplateResult } from 'lit';
import type { Action, Button, Figure } from '../screen/model.js';
import type { View } from './view.js';

export type Drawn = TemplateResult | undefined;

const ICONS = {
  check: 'M5 12.5l4.5 4.5L19 7.5',
  clock: 'M12 7v5l3 2M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0',
  info: 'M12 11v5m0-8v.01M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0',
  people:
    'M3 20a6 6 0 0 1 12 0M12.5 7.5a3.5 3.5 0 1 1-7 0 3.5 3.5 0 0 1 7 0M16 4.5a3.5 3.5 0 0 1 0 6m2 4.5a6 6 0 0 1 3 5',
  bell: 'M6 16v-5a6 6 0 0 1 12 0v5l1.5 2h-15zm4 5h4',
  close: 'M6 6l12 12M18 6L6 18',
  plus: 'M12 6v12M6 12h12',
  minus: 'M6 12h12',
  more: 'M7 14l5-5 5 5',
};

export function icon(name: keyof typeof ICONS): TemplateResult {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${ICONS[name]} /></svg>`;
}

export function button(view: View, pressed: Button): TemplateResult {
  const { label, action, isPlain, isBusy } = pressed;
  return html`<button
    class="button ${isPlain ? 'plain' : ''}"
    part="button"
    aria-disabled=${action ? nothing : 'true'}
    aria-busy=${isBusy ? 'true' : nothing}
    @click=${(event: MouseEvent) => view.press(pressed, event)}
  >
    ${label}
  </button>`;
}

export function closeButton(view: View, action: Action, label = view.t('Close')): TemplateResult {
  const onClick = (event: MouseEvent): void => view.press({ id: 'close', label, action }, event);
  return html`<button class="tool" aria-label=${label} @click=${onClick}>${icon('close')}</button>`;
}

export function figure({ label, value, isTimer }: Figure): TemplateResult {
  return html`<div class="figure">
    <span>${label}</span> <strong role=${isTimer ? 'timer' : nothing}>${value}</strong>
  </div>`;
}
