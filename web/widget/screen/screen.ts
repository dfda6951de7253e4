import type { AccessRule } from '../../../src/client/index.js';
import type { Text, Words } from '../words.js';
import { cartOf, droppedLinesNotice } from './cart.js';
import { entryPanelOf, isInDraw } from './entry.js';
import { type Facts, hasPassed, isBeforeDraw, type SaleScene, type Scene, statusOf, takesCode } from './facts.js';
import type { AccessBox, Button, Header, OrderCard, Panel, Screen } from './model.js';
import { noticeOf } from './notice.js';
import { barOf, buttonOf } from './offer.js';
import { orderCardsOf } from './orders.js';
import { roomPanelOf } from './room.js';
import { shelvesOf } from './shelves.js';
import { barredText, countdown, wrongCodeText } from './wording.js';

const BADGES = { scheduled: 'Coming soon', live: 'On sale now', paused: 'Paused', ended: 'Ended' } as const;
const KINDS: Record<AccessRule['kind'], Text> = {
  claim: 'Members',
  code: 'With a code',
  invited: 'By invitation',
  everyone: 'Everyone',
};

/**
 * All that the widget says and offers. It is a pure function, so nothing on the screen can outlive its cause.
 * Orders stay when the sale has gone, since they can still be paid.
 */
export function screenOf(facts: Facts, words: Words): Screen {
  const scene = { ...facts, ...words };
  const { sale, buyer, trouble, t, time } = scene;
  const seen = sale && { ...scene, sale };
  const isOpen = (key: string | undefined): boolean => key === undefined || !buyer?.kept.closed?.includes(key);

  const panels = [signInOf(scene), seen && barredOf(seen), entryPanelOf(scene), seen && roomPanelOf(seen)].filter(
    (panel) => panel !== undefined,
  );
  const orders = orderCardsOf(scene);
  const cart = seen && cartOf(seen);
  // Of the orders that need nothing more, only the latest is news, and only until the buyer has gone on.
  const hasGoneOn = cart !== undefined || buyer?.entry?.state === 'waiting' || orders.some(({ closeKey }) => !closeKey);
  const isDocked = ({ closeKey }: OrderCard, at: number): boolean =>
    !closeKey || (at === 0 && !hasGoneOn && isOpen(closeKey));

  const screen: Screen = {
    header: seen ? headerOf(seen) : t(trouble === 'not_found' ? 'This sale is not available' : 'Loading the sale…'),
    access: seen && accessOf(seen),
    shelves: seen ? shelvesOf(seen) : [],
    dock: {
      notices: [noticeOf(scene), seen && droppedLinesNotice(seen)].filter((notice) => notice !== undefined),
      news: (buyer?.announcements ?? [])
        .map(({ id, data, createdAt }) => ({ key: `news ${id}`, text: data.text, time: time(createdAt) }))
        .filter(({ key }) => isOpen(key)),
      panels: panels.filter(({ closeKey }) => isOpen(closeKey)),
      orders: orders.filter(isDocked),
      cart,
    },
    past: {
      panels: panels.filter(({ closeKey }) => !isOpen(closeKey)).map(unclosable),
      orders: orders.filter((order, at) => !isDocked(order, at)).map(unclosable),
      salt:
        buyer?.entry && buyer.entry.state !== 'withdrawn' && isInDraw(scene, buyer.entry)
          ? (buyer.entry.salt ?? undefined)
          : undefined,
    },
  };
  return { ...screen, dock: { ...screen.dock, question: questionOf(screen, buyer?.askingFor) } };
}

/** Those that ask something of the service or the page. */
export function buttonsOf({ shelves, dock, past }: Screen): Button[] {
  return [
    ...shelves.flatMap(({ cards }) => cards.map(({ button }) => button)),
    ...[...dock.orders, ...past.orders].flatMap(({ buttons }) => buttons),
    ...dock.panels.map(({ button }) => button),
    dock.cart?.button,
  ].filter((button) => button !== undefined);
}

/** It stands only while its button still offers the action. */
function questionOf(screen: Screen, id: string | undefined): Screen['dock']['question'] {
  const button = id === undefined ? undefined : buttonsOf(screen).find((other) => other.id === id);
  if (!button?.question) return undefined;
  const { text, yes, no } = button.question;
  return {
    text,
    yes: { id: button.id, label: yes, action: button.action },
    no: { id: 'no', label: no, action: { kind: 'close' }, isPlain: true },
  };
}

function unclosable<T extends Panel | OrderCard>(part: T): T {
  return { ...part, closeKey: undefined };
}

function headerOf(scene: SaleScene): Header {
  const { sale, buyer, t } = scene;
  const status = statusOf(scene);
  const isDraw = isBeforeDraw(scene);
  const badge = isDraw && status !== 'paused' ? 'Draw open' : BADGES[status];
  const follows = !buyer?.kept.follows;
  const [label, to] = hasPassed(scene, sale.startsAt)
    ? (['Ends in', sale.endsAt] as const)
    : ([isDraw ? 'Entries close in' : 'Starts in', sale.startsAt] as const);
  return {
    badges: sale.test ? [t(badge), t('Rehearsal')] : [t(badge)],
    title: sale.title,
    limit: sale.limitPerBuyer === null ? undefined : t('Limit: {count} for each buyer', { count: sale.limitPerBuyer }),
    follow:
      buyer && status !== 'ended'
        ? buttonOf(scene, 'follow', {
            label: follows ? 'Follow this sale' : 'Stop following',
            action: { kind: 'follow', follows },
          })
        : undefined,
    countdown: status === 'ended' ? undefined : countdown(scene, label, to),
  };
}

/** Who may buy from when, and the field for a code. It stands above the cards, so it stays for the whole sale. */
function accessOf(scene: SaleScene): AccessBox | undefined {
  const { sale, buyer, t, time } = scene;
  if (sale.access.length === 0) return undefined;
  const isOver = statusOf(scene) === 'ended';
  const sorted = [...sale.access].sort((a, b) => Date.parse(a.startsAt!) - Date.parse(b.startsAt!));
  const rules = sorted
    .filter((rule) => rule === sorted.find(({ kind }) => kind === rule.kind))
    .map(({ kind, startsAt }) => {
      const isOpen = hasPassed(scene, startsAt!) || (isBeforeDraw(scene) && startsAt === sale.startsAt);
      const value = isOpen ? t('Open now') : t('From {time}', { time: time(startsAt!) });
      return { label: t(KINDS[kind]), value: isOver ? t('Ended') : value };
    });
  if (!takesCode(sale)) return { rules };
  const verdict = isOver ? { verdict: '' } : verdictOf(scene);
  return { rules, code: { value: buyer?.code ?? '', isDisabled: !buyer || isOver, ...verdict } };
}

function verdictOf(scene: SaleScene): Pick<NonNullable<AccessBox['code']>, 'verdict' | 'tone'> {
  const { sale, buyer, isSignedOut, t, time } = scene;
  if (buyer?.hasGuessedTooOften) return { verdict: t('Too many tries. Wait a moment.'), tone: 'bad' };
  if (!buyer) return { verdict: isSignedOut ? t('Sign in to use a code.') : '' };
  if (!buyer.access) return { verdict: buyer.code === buyer.kept.code ? t('One moment…') : '' };
  const { startsAt, codeAccepted } = buyer.access;
  if (buyer.code && !codeAccepted) return { verdict: t(wrongCodeText(sale)), tone: 'bad' };
  if (startsAt === null) return { verdict: buyer.code ? '' : t(barredText(scene)) };
  const isLater = !hasPassed(scene, startsAt) && !(isBeforeDraw(scene) && startsAt === sale.startsAt);
  const values = { time: time(startsAt) };
  if (!codeAccepted) return { verdict: t(isLater ? 'You can buy from {time}.' : 'You need no code.', values) };
  return { verdict: t(isLater ? 'Code accepted. You can buy from {time}.' : 'Code accepted.', values), tone: 'good' };
}

function signInOf(scene: Scene): Panel | undefined {
  if (!scene.isSignedOut || statusOf(scene) === 'ended') return undefined;
  return { name: 'sign-in', icon: 'info', title: scene.t('Sign in to take part') };
}

/** Unless a code would help, or the entry or a notice says why. */
function barredOf(scene: SaleScene): Panel | undefined {
  const { buyer, t } = scene;
  if (buyer?.access?.startsAt !== null || buyer.entry?.reason === 'removed' || buyer.failure) return undefined;
  if (statusOf(scene) === 'ended' || barOf(scene)?.action) return undefined;
  return { name: 'barred', icon: 'info', tone: 'quiet', title: t('Not open to you'), text: t(barredText(scene)) };
}
