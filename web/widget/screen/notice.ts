import type { Text } from '../words.js';
import {
  type Buyer,
  type Cause,
  countSettled,
  type Failure,
  hasPassed,
  hasUnpaid,
  itemOf,
  passOf,
  type Scene,
  statusOf,
} from './facts.js';
import { allowanceOf, heldBy } from './limits.js';
import type { Notice } from './model.js';
import { barredText, limitText, titleOf } from './wording.js';

// A reading of the sale may come from a cache, and so be older than a refusal that came before it.
const CACHED_MS = 2000;
// For a failure that nothing later can bear out or disprove.
const SHOWN_MS = 20_000;

const CAUSES: Partial<Record<Cause['code'], Text>> = {
  no_answer: 'No answer came. It is safe to try again: nothing is ordered twice.',
  no_location: 'This sale needs your location. Allow it in your browser, and try again.',
  insecure_page: 'This page is not on HTTPS, so the check cannot run. Please tell the shop.',
  no_solver: 'The check could not be loaded. Please reload the page.',
  sold_out: 'Someone was quicker: {item} is sold out.',
  insufficient_stock: 'Fewer units of {item} are left than you asked for.',
  price_changed: 'A price has changed. Check it, and try again.',
  not_found: '{item} is no longer on offer.',
  ended: '{item} is no longer on offer.',
  paused: 'The sale is paused',
  banned: 'Your account cannot take part in this sale. Please ask the shop.',
  outside_region: 'This sale is for some areas only, and you are not in one.',
  pass_required: 'To order, join the waiting room again.',
  challenge_failed: 'The check did not succeed. Please try again.',
  idempotency_conflict: 'An earlier order of yours went through. Check it, and try again if you want this too.',
  invalid_state: 'That has changed meanwhile. The page now shows how it stands.',
  rate_limited: 'Too many tries. Wait a moment.',
  unauthorized: 'Please sign in again.',
};

export function noticeOf(scene: Scene): Notice | undefined {
  const { buyer, trouble, t } = scene;
  if (buyer?.failure && stillHolds(scene, buyer, buyer.failure)) {
    const { cause, lines } = buyer.failure;
    return { text: causeText(scene, cause, cause.sku ?? lines[0]?.sku), close: { kind: 'close' } };
  }
  if (!trouble || trouble === 'not_found') return undefined;
  return {
    text: t(trouble === 'unauthorized' ? 'Please sign in again.' : 'The shop cannot be reached. Trying again…'),
  };
}

/** A failure is told only while what the widget knows now bears it out. */
function stillHolds(scene: Scene, buyer: Buyer, { cause, lines, atMs, settledOrders }: Failure): boolean {
  const { sale, nowMs, readAtMs } = scene;
  const sku = cause.sku ?? lines[0]?.sku;
  const item = itemOf(scene, sku);
  const isRecent = nowMs < atMs + SHOWN_MS;
  const isUnread = isRecent && readAtMs < atMs + CACHED_MS;
  if (countSettled(buyer.orders) !== settledOrders) return false;
  if (cause.code === 'no_answer') {
    const hasEntered = buyer.entry?.state === 'waiting' && buyer.entry.sku === sku;
    return isRecent && !hasEntered && !(sku && hasUnpaid(buyer.orders, sku));
  }
  if (!sale || statusOf(scene) === 'ended') return false;
  switch (cause.code) {
    case 'paused':
      return isUnread || statusOf(scene) === 'paused';
    case 'sold_out':
      return isUnread || item?.availability !== 'available';
    case 'insufficient_stock':
      return isUnread || (isRecent && lines.some((line) => line.sku === sku && line.quantity > (item?.available ?? 0)));
    case 'ended':
    case 'not_found':
      return isUnread || !item || statusOf(scene, item) === 'ended';
    case 'not_started':
      return !hasPassed(scene, cause.startsAt) && (isUnread || !hasPassed(scene, earliestOf(scene, sku)));
    case 'pass_required':
      return !passOf(scene, buyer.kept) && !buyer.room.isWaiting;
    case 'banned':
    case 'not_eligible':
      return !buyer.access?.startsAt;
    case 'limit_reached': {
      if (cause.limit === 'person') return !buyer.access?.startsAt;
      if (cause.limit === 'lapsed' || !item) return isRecent;
      const taken = [...heldBy(buyer.orders), ...lines.filter((line) => line.sku !== sku)];
      return isUnread || lines.some((line) => line.sku === sku && line.quantity > allowanceOf(sale, item, taken).units);
    }
    default:
      return isRecent;
  }
}

function earliestOf(scene: Scene, sku: string | undefined): string {
  const starts = [scene.sale!.startsAt, scene.buyer?.access?.startsAt ?? '', itemOf(scene, sku)?.startsAt ?? ''];
  return starts.sort()[2]!;
}

/** In a buyer's words. The service's own are for programmers. */
export function causeText(scene: Scene, cause: Cause, sku?: string): string {
  const { sale, t, time } = scene;
  switch (cause.code) {
    case 'limit_reached':
      if (cause.limit === 'person')
        return t('Each person may take part once, and your details have been used already.');
      if (cause.limit === 'lapsed') return t('Too many of your orders were cancelled or left unpaid.');
      return limitText(scene, cause.limit, itemOf(scene, sku));
    case 'not_started':
      return t('You can buy from {time}.', { time: time(cause.startsAt) });
    case 'not_eligible':
      if (cause.reason === 'code_used') return t('Somebody else has used that code.');
      return t(
        cause.reason === 'removed' ? 'The shop has removed your entry, so you cannot take part.' : barredText(scene),
      );
    default:
      return t(CAUSES[cause.code] ?? 'Something went wrong. Please try again.', {
        item: sku ? titleOf(scene, sku) : (sale?.title ?? ''),
      });
  }
}
