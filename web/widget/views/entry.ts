import { html } from 'lit';
import type { Entry } from '../../../src/client/index.js';
import type { Shopper } from '../state/shopper.js';
import type { Text } from '../words.js';
import { button, type Drawn, figure, type Panel, panel } from './parts.js';
import type { View } from './view.js';

const LOSSES: Record<NonNullable<Entry['reason']>, Text> = {
  ended: 'The line for {item} in {sale} closed before a unit was free for you.',
  limit: 'With {item} you would have passed your limit in {sale}.',
  stock: 'Too few units of {item} were left in {sale}.',
  banned: 'The shop does not let you buy in {sale}.',
  removed: 'The shop has removed your entry, so you cannot take part in {sale}.',
};

/** The buyer's entry in the waitlist or the draw, and what came of it. */
export function entryView(view: View): Drawn {
  const { shopper } = view;
  const entry = shopper?.account.entry;
  const says = shopper && entry && saysOf(view, shopper, entry);
  if (!says) return undefined;
  const salt = entry.salt !== null && isInDraw(view, entry) ? saltView(view, entry.salt) : undefined;
  return panel({ name: 'entry', ...says, more: salt ? html`${says.more} ${salt}` : says.more });
}

function isInDraw({ feed: { sale } }: View, entry: Entry): boolean {
  return sale?.line === 'draw' && entry.createdAt < sale.startsAt;
}

function saltView({ t }: View, salt: string): Drawn {
  return html`<p class="salt">${t('Your secret for checking the draw:')} <code>${salt}</code></p>`;
}

function saysOf(view: View, shopper: Shopper, entry: Entry): Omit<Panel, 'name'> | undefined {
  const { feed, t, language } = view;
  const { sale } = feed;
  const { account } = shopper;
  const names = { item: shopper.titleOf(entry.sku), sale: sale?.title ?? t('this sale') };
  const isDraw = isInDraw(view, entry);

  if (entry.state === 'withdrawn') return undefined;
  if (entry.state === 'ordered') {
    const status = account.orders.find(({ id }) => id === entry.orderId)?.status;
    if (status !== 'pending_payment' && !(status === 'paid' && isDraw)) return undefined;
    const title = isDraw ? t('You won the draw') : t('The line has reached you');
    const text =
      status === 'paid' ? '{item} in {sale} is yours.' : '{item} in {sale} is held for you. Pay in time to keep it.';
    return { icon: 'check', tone: 'good', title, text: t(text, names) };
  }
  if (entry.state === 'lost') {
    const title = isDraw ? t('You did not win the draw') : t('The line did not reach you');
    const reason = entry.reason && LOSSES[entry.reason];
    return { icon: 'info', tone: 'quiet', title, text: t(reason ?? 'You did not get {item} in {sale}.', names) };
  }

  const onPress = async (): Promise<unknown> => (await shopper.leaveLine('leave')) && view.focus('.items');
  const leave = (label: Text): Drawn => button(view, { id: 'leave', look: 'plain', label: t(label), onPress });
  if (entry.position === null || (isDraw && !account.isPassedOver)) {
    const text =
      feed.status() === 'scheduled'
        ? 'The winners of {item} are drawn when {sale} starts.'
        : 'The winners of {item} in {sale} are being served.';
    return { icon: 'people', title: t('You are in the draw'), text: t(text, names), more: leave('Leave the draw') };
  }
  return {
    icon: 'people',
    title: isDraw ? t('You were not drawn, and are on the waitlist') : t('You are on the waitlist'),
    text: t('If {item} in {sale} comes back and you are first, it is ordered for you.', names),
    more: html`${figure(t('Your place'), entry.position.toLocaleString(language))} ${leave('Leave the waitlist')}`,
  };
}
