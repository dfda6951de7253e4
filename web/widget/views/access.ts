import { html } from 'lit';
import type { AccessRule, Sale } from '../../../src/client/index.js';
import type { Text } from '../words.js';
import type { Drawn } from './parts.js';
import type { SaleView } from './view.js';

const MAX_CODE_LENGTH = 200;
const KINDS: Record<AccessRule['kind'], Text> = {
  claim: 'Members',
  code: 'With a code',
  invited: 'By invitation',
  everyone: 'Everyone',
};

export function takesCode({ access }: Sale): boolean {
  return access.some(({ kind }) => kind === 'code' || kind === 'invited');
}

/** Who may buy from when, and the field for a code. */
export function accessView({ sale, feed, shopper, t, time }: SaleView): Drawn {
  const rules = [...sale.access].sort((a, b) => Date.parse(a.startsAt!) - Date.parse(b.startsAt!));
  const firsts = rules.filter((rule) => rule === rules.find(({ kind }) => kind === rule.kind));
  const isOpenToAll = firsts.some(({ kind, startsAt }) => kind === 'everyone' && feed.hasPassed(startsAt!));
  if (firsts.length === 0 || isOpenToAll || feed.status() === 'ended') return undefined;

  const onInput = ({ target }: { target: HTMLInputElement }): void => shopper?.setCode(target.value);
  const onKey = ({ key }: KeyboardEvent): unknown => key === 'Enter' && shopper?.room.join();
  return html`<div class="access" part="panel">
    <dl>
      ${firsts.map(
        ({ kind, startsAt }) =>
          html`<div>
            <dt>${t(KINDS[kind])}</dt>
            <dd>${feed.hasPassed(startsAt!) ? t('Open now') : t('From {time}', { time: time(startsAt!) })}</dd>
          </div>`,
      )}
    </dl>
    ${
      shopper && takesCode(sale)
        ? html`<label>
            ${t('Access code')}
            <input
              value=${shopper.kept.code ?? ''}
              maxlength=${MAX_CODE_LENGTH}
              autocomplete="off"
              autocapitalize="characters"
              spellcheck="false"
              @input=${onInput}
              @change=${() => shopper.room.tryCode()}
              @keydown=${onKey}
            />
          </label>`
        : undefined
    }
  </div>`;
}
