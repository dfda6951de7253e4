import type { RoomProgress } from '../../../src/client/index.js';
import type { Text } from '../words.js';
import { type Buyer, hasPassed, isUnpaid, passOf, type SaleScene, statusOf, waitingEntryOf } from './facts.js';
import { allowanceOf, heldBy } from './limits.js';
import type { Panel } from './model.js';
import { causeText } from './notice.js';
import { barOf, buttonOf, canJoinRoom, cartLinesOf, joinOffer, offerOf, ownStartOf } from './offer.js';
import { countdown } from './wording.js';

type Says = Omit<Panel, 'name'>;

export function roomPanelOf(scene: SaleScene): Panel | undefined {
  const { sale, buyer } = scene;
  if (!sale.room || !buyer?.isKnown || statusOf(scene) === 'ended' || barOf(scene)) return undefined;
  const says = buyer.room.isWaiting ? waiting(scene, buyer.room.progress) : outside(scene, buyer);
  return says && { name: 'room', ...says };
}

function waiting(scene: SaleScene, progress: RoomProgress | undefined): Says {
  const { sale, t, count } = scene;
  if (progress?.state === 'not_open') {
    const figures = [countdown(scene, 'Opens in', sale.room!.opensAt)];
    return {
      icon: 'clock',
      title: t('The waiting room opens soon'),
      text: t('Keep this page open to join it.'),
      figures,
    };
  }
  if (!progress || progress.state === 'solving')
    return { icon: 'clock', title: t('Joining the waiting room…'), text: t('This takes only a moment.') };

  const { state, ahead, waitSeconds } = progress;
  // Both counts are estimates, which may or may not include this buyer.
  const others = Math.max(0, progress.waiting - 1);
  const texts: Record<typeof state, Text> = {
    gathering: 'Places are drawn at random at the start. Have this page on your screen then.',
    held: 'Nobody is being let in just now. You keep your place.',
    admitting: 'Keep this page on your screen, or your turn may pass.',
  };
  const figures = [
    ahead === null
      ? { label: t('Waiting'), value: count(others + 1) }
      : { label: t('Ahead of you'), value: count(Math.min(ahead, others)) },
  ];
  if (ahead !== null)
    figures.push({ label: t('Expected wait'), value: waitText(scene, state === 'held' ? null : waitSeconds) });
  return { icon: 'people', title: t('You are in the waiting room'), text: t(texts[state]), figures };
}

function waitText({ t }: SaleScene, seconds: number | null): string {
  if (seconds === null) return t('Not known yet');
  if (seconds <= 55) return t('{count} s', { count: Math.max(5, Math.ceil(seconds / 5) * 5) });
  if (seconds < 7200) return t('{count} min', { count: Math.round(seconds / 60) });
  return t('{count} h', { count: Math.round(seconds / 3600) });
}

function outside(scene: SaleScene, { room, kept, orders }: Buyer): Says | undefined {
  const { sale, t } = scene;
  const bought = heldBy(orders);
  // The order or the entry is what matters now.
  if (orders.some(isUnpaid) || waitingEntryOf(scene)) return undefined;
  if (bought.length > 0 && sale.items.every((item) => allowanceOf(sale, item, bought).units === 0)) return undefined;
  if (!canJoinRoom(scene)) {
    const text = t('Nothing is left. If the shop adds more, it shows here.');
    return bought.length > 0 ? undefined : { icon: 'info', tone: 'quiet', title: t('Sold out'), text };
  }
  const pass = passOf(scene, kept);
  if (pass) {
    const figures = [countdown(scene, 'Your turn lasts', pass.expiresAt, sale.room!.passSeconds * 1000)];
    return { ...admitted(scene, bought.length > 0), figures };
  }
  const button = buttonOf(scene, 'join', joinOffer(scene));
  // That nothing was left is no longer true.
  if (room.cause && room.cause.code !== 'sold_out')
    return {
      icon: 'info',
      title: t('You are not in the waiting room yet'),
      text: causeText(scene, room.cause),
      button,
    };
  if (!kept.hadTurn) return { icon: 'people', title: t('This sale has a waiting room'), button };
  return {
    icon: 'clock',
    tone: 'quiet',
    title: t('Your turn is over'),
    text: t('To order, join the waiting room again.'),
    button,
  };
}

/** It follows from what the cards offer, so the two cannot disagree. */
function admitted(scene: SaleScene, hasBought: boolean): Says {
  const { sale, t } = scene;
  const quiet = (title: Text, text: Text): Says => ({ icon: 'clock', tone: 'quiet', title: t(title), text: t(text) });
  if (statusOf(scene) === 'paused') return quiet('The sale is paused', 'Stay here to order when it goes on.');
  const open = sale.items.filter((item) => statusOf(scene, item) === 'live' && hasPassed(scene, ownStartOf(scene)));
  const offered = (kind: string, items = open): boolean =>
    items.some((item) => offerOf(scene, item, 1).action?.kind === kind);
  const inStock = open.filter(({ availability }) => availability === 'available');
  if (offered('buy') || offered('put', inStock)) {
    if (hasBought) return { icon: 'clock', tone: 'quiet', title: t('You can order more') };
    const text =
      sale.carts && cartLinesOf(scene).length === 0 ? 'Fill your cart, and place your order.' : 'You can order now.';
    return { icon: 'check', tone: 'good', title: t('It is your turn'), text: t(text) };
  }
  if (offered('enter')) return quiet('All taken for now', 'Join the waitlist to get one that comes back.');
  return quiet('Nothing to order just now', 'Stay here: more may come on sale during your turn.');
}
