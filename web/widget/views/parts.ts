import { html, nothing, type TemplateResult } from 'lit';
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

export interface Button {
  label: string;
  /** With none it is greyed, but keeps the focus, and its label says why. */
  onPress?: () => unknown;
  /** Shows a spinner while the shopper is busy with it. */
  id?: string;
  look?: 'plain';
}

export function button({ shopper }: View, { label, onPress, id, look }: Button): TemplateResult {
  // The second half of a double click may land on whatever the first has put there.
  const onClick = (event: MouseEvent): unknown => event.detail < 2 && onPress?.();
  return html`<button
    class="button ${look ?? ''}"
    part="button"
    aria-disabled=${onPress ? nothing : 'true'}
    aria-busy=${id !== undefined && shopper?.busyWith === id ? 'true' : nothing}
    @click=${onClick}
  >
    ${label}
  </button>`;
}

/** The time left, on the server's clock. */
export function countdown({ feed, t }: View, to: string): TemplateResult {
  const seconds = Math.max(0, Math.ceil((Date.parse(to) - feed.nowMs()) / 1000));
  const days = Math.floor(seconds / 86_400);
  const time = new Date((seconds % 86_400) * 1000).toISOString().slice(seconds < 3600 ? 14 : 11, 19);
  return html`<span role="timer">${days > 0 ? t('{days}d {time}', { days, time }) : time}</span>`;
}

export function figure(label: string, value: unknown): TemplateResult {
  return html`<div class="figure"><span>${label}</span> <strong>${value}</strong></div>`;
}

export interface Panel {
  /** Its class, by which the focus is sent there. */
  name: string;
  icon: keyof typeof ICONS;
  tone?: 'good' | 'quiet';
  title: string;
  text?: string;
  /** Not read out as it changes. */
  more?: unknown;
}

export function panel({ name, icon: iconName, tone, title, text, more }: Panel): TemplateResult {
  return html`<div class="panel ${name} ${tone ?? ''}" part="panel" tabindex="-1">
    <span class="mark">${icon(iconName)}</span>
    <div class="says" role="status">
      <h3>${title}</h3>
      ${text && html`<p>${text}</p>`}
    </div>
    ${more ? html`<div class="more">${more}</div>` : nothing}
  </div>`;
}
