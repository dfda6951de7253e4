import { html } from 'lit';
import type { RoomProgress } from '../../../src/client/index.js';
import { allowanceOf, holdsUnits } from '../state/limits.js';
import type { Shopper } from '../state/shopper.js';
import { button, countdown, type Drawn, figure, type Panel, panel } from './parts.js';
import { refusalText } from './refusals.js';
import type { SaleView } from './view.js';

type Says = Omit<Panel, 'name'>;

export function roomView(view: SaleView): Drawn {
  const { sale, feed, shopper } = view;
  if (!sale.room || !shopper?.account.isKnown || feed.status() === 'ended') return undefined;
  const says = shopper.room.isWaiting ? waiting(view, shopper.room.progress) : outside(view, shopper);
  return says && panel({ name: 'room', ...says });
}

function waiting(view: SaleView, progress: RoomProgress | undefined): Says {
  const { sale, t, language } = view;
  if (progress?.state === 'not_open') {
    const more = figure(t('Opens in'), countdown(view, sale.room!.opensAt));
    return { icon: 'clock', title: t('The waiting room opens soon'), text: t('Keep this page open to join it.'), more };
  }
  if (!progress || progress.state === 'solving')
    return { icon: 'clock', title: t('Joining the waiting room…'), text: t('A quick check keeps the sale fair.') };

  const { state, ahead, waitSeconds } = progress;
  // Both counts are estimates, which may or may not include this buyer.
  const others = Math.max(0, progress.waiting - 1);
  const texts = {
    gathering: t('Places are drawn at random when the sale starts, so there is no need to hurry.'),
    held: t('Nobody is being let in just now. You keep your place.'),
    admitting: t('Keep this page open. A reload does not lose your place.'),
  };
  const more = html`
    ${
      ahead === null
        ? figure(t('Waiting'), (others + 1).toLocaleString(language))
        : figure(t('Ahead of you'), Math.min(ahead, others).toLocaleString(language))
    }
    ${waitSeconds === null || state === 'held' ? undefined : figure(t('Expected wait'), waitText(view, waitSeconds))}
  `;
  return { icon: 'people', title: t('You are in the waiting room'), text: texts[state], more };
}

function waitText({ t }: SaleView, seconds: number): string {
  if (seconds <= 55) return t('{count} s', { count: Math.max(5, Math.ceil(seconds / 5) * 5) });
  if (seconds < 7200) return t('{count} min', { count: Math.round(seconds / 60) });
  return t('{count} h', { count: Math.round(seconds / 3600) });
}

function outside(view: SaleView, { room, kept, account }: Shopper): Says | undefined {
  const { sale, t } = view;
  // The order is what matters now.
  if (account.orders.some(({ status }) => status === 'pending_payment')) return undefined;
  const bought = account.orders.filter(holdsUnits);
  if (bought.length > 0 && sale.items.every((item) => allowanceOf(sale, item, bought).units === 0)) return undefined;
  const pass = room.pass();
  if (pass) {
    const more = figure(t('Time left to order'), countdown(view, pass.expiresAt));
    if (bought.length > 0) return { icon: 'clock', tone: 'quiet', title: t('You can order more'), more };
    return { icon: 'check', tone: 'good', title: t('It is your turn'), text: t('You can order now.'), more };
  }
  const { problem } = room;
  if (problem?.code === 'sold_out')
    return { icon: 'info', tone: 'quiet', title: t('Sold out'), text: t('Everything went before your turn came.') };

  const onPress = (): void => {
    room.join();
    view.redraw();
    view.focus('.room');
  };
  const more = button(view, { label: kept.hadTurn ? t('Join again') : t('Join the waiting room'), onPress });
  if (problem)
    return {
      icon: 'info',
      title: t('You are not in the waiting room yet'),
      text: refusalText(view, { problem }),
      more,
    };
  if (!kept.hadTurn) return { icon: 'people', title: t('This sale has a waiting room'), more };
  return {
    icon: 'clock',
    tone: 'quiet',
    title: t('Your turn is over'),
    text: t('To order, join the waiting room again.'),
    more,
  };
}
