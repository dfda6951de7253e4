import type { Entry } from '../../../src/client/index.js';
import type { Text } from '../words.js';
import { type Buyer, type Facts, hasPassed, itemOf, type Scene, statusOf } from './facts.js';
import type { Button, Panel } from './model.js';
import { isEntryOverLimit } from './offer.js';
import { titleOf } from './wording.js';

const LOSSES: Record<NonNullable<Entry['reason']>, Text> = {
  ended: 'The line for {item} closed before a unit was free for you.',
  limit: 'With {item} you would have passed your limit.',
  stock: 'Too few units of {item} were left.',
  banned: 'Your account cannot take part in this sale. Please ask the shop.',
  removed: 'The shop has removed your entry, so you cannot take part.',
};

export function isInDraw({ sale }: Facts, entry: Entry): boolean {
  return sale?.line === 'draw' && entry.createdAt < sale.startsAt;
}

/** The buyer's entry in the waitlist or the draw. One that has become an order is told by that order. */
export function entryPanelOf(scene: Scene): Panel | undefined {
  const { buyer, t } = scene;
  const entry = buyer?.entry;
  if (entry?.state === 'waiting') return { name: 'entry', icon: 'people', ...waiting(scene, buyer!, entry) };
  if (entry?.state !== 'lost') return undefined;
  const title = isInDraw(scene, entry) ? 'You did not win the draw' : 'The line did not reach you';
  const text = t(entry.reason ? LOSSES[entry.reason] : 'You did not get {item}.', { item: titleOf(scene, entry.sku) });
  return { name: 'entry', icon: 'info', tone: 'quiet', title: t(title), text, closeKey: `entry ${entry.createdAt}` };
}

function waiting(scene: Scene, buyer: Buyer, entry: Entry): Omit<Panel, 'name' | 'icon'> {
  const { sale, t, time, count } = scene;
  const item = titleOf(scene, entry.sku);
  const isDraw = isInDraw(scene, entry);
  const isPaused = statusOf(scene) === 'paused';
  const leave = (label: Text, question: Text): Button => ({
    id: 'leave',
    label: t(label),
    action: { kind: 'leave' },
    question: { text: t(question, { item }), yes: t('Yes, leave'), no: t('Stay') },
    isPlain: true,
    isBusy: buyer.busyWith === 'leave',
  });

  if (sale && isDraw && (entry.position === null || !buyer.isPassedOver)) {
    const drawnAt = itemOf(scene, entry.sku)?.startsAt ?? sale.startsAt;
    const onCourse = hasPassed(scene, drawnAt)
      ? 'The winners of {item} are being served.'
      : 'The winners of {item} are drawn on {time}.';
    const text = t(isPaused ? 'The draw is paused. Your entry for {item} stays in it.' : onCourse, {
      item,
      time: time(drawnAt),
    });
    return {
      title: t('You are in the draw'),
      text,
      button: leave('Leave the draw', 'Take your entry for {item} out of the draw?'),
    };
  }
  const text =
    sale && isEntryOverLimit({ ...scene, sale }, [])
      ? 'You have reached your limit, so you will not get {item} while you keep your other order.'
      : 'If {item} comes back and you are first, it is ordered for you.';
  return {
    title: t(isDraw ? 'You were not drawn, and are on the waitlist' : 'You are on the waitlist'),
    text: t(text, { item }),
    figures: entry.position === null ? [] : [{ label: t('Your place'), value: count(entry.position) }],
    button: leave('Leave the waitlist', 'Give up your place for {item}?'),
  };
}
