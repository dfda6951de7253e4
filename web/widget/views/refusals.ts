import type { Item, Problem } from '../../../src/client/index.js';
import { type Limit, limitOf } from '../state/limits.js';
import type { Failure } from '../state/shopper.js';
import type { Text } from '../words.js';
import { takesCode } from './access.js';
import type { View } from './view.js';

const REFUSALS: Partial<Record<Problem['code'], Text>> = {
  sold_out: 'Someone was quicker: {item} is sold out.',
  insufficient_stock: 'Fewer units of {item} are left than you asked for.',
  price_changed: 'A price has changed. Check it, and try again.',
  not_found: '{item} is no longer on offer.',
  paused: '{sale} is paused.',
  banned: 'The shop does not let you buy in {sale}.',
  outside_region: '{sale} is for some areas only. It needs your location, and you must be in one.',
  pass_required: 'To order, join the waiting room again.',
  challenge_failed: 'The check did not succeed. Please try again.',
  idempotency_conflict: 'An earlier order of yours went through. Check it, and try again if you want this too.',
  invalid_state: 'That has changed meanwhile. The page now shows how it stands.',
  rate_limited: 'Too many tries. Wait a moment.',
  unauthorized: 'Please sign in again.',
};

const LIMITS: Record<Limit, Text> = {
  sale: 'Each buyer may have {count} in all from {sale}.',
  group: 'Each buyer may have {count} of {item} and the others in its group.',
  item: 'Each buyer may have {count} of {item}.',
};

/** In a buyer's words. The service's own are for programmers. */
export function refusalText(view: View, { problem, sku }: Failure): string {
  const { feed, shopper, t, time } = view;
  const item = sku === undefined ? undefined : feed.item(sku);
  const sale = feed.sale?.title ?? t('this sale');
  const names = { item: (sku && shopper?.titleOf(sku)) ?? sale, sale };
  switch (problem?.code) {
    case undefined:
      return t('No answer came. It is safe to try again: nothing is ordered twice.');
    case 'limit_reached':
      if (problem.limit === 'person')
        return t('Each person may take part in {sale} once, and your details have been used already.', names);
      if (problem.limit === 'lapsed')
        return t('Too many of your orders in {sale} were cancelled or left unpaid.', names);
      return item ? limitText(view, problem.limit, item) : t('You have reached your limit in {sale}.', names);
    case 'not_started':
      return t('You can buy {item} from {time}.', { ...names, time: time(problem.startsAt) });
    case 'ended':
      return feed.status() === 'ended' ? t('{sale} has ended.', names) : t('{item} is no longer on offer.', names);
    case 'not_eligible':
      if (problem.reason === 'code_used') return t('Somebody else has used that code.');
      if (problem.reason === 'removed')
        return t('The shop has removed your entry, so you cannot take part in {sale}.', names);
      if (feed.sale?.access.length === 0)
        return t('{sale} needs details that your account lacks. Please ask the shop.', names);
      if (!feed.sale || !takesCode(feed.sale)) return t('{sale} is for members only.', names);
      return shopper?.kept.code
        ? t('That code is not valid for {sale}.', names)
        : t('{sale} needs an access code.', names);
    default:
      return t(REFUSALS[problem!.code] ?? 'Something went wrong. Please try again.', names);
  }
}

export function limitText({ feed: { sale }, t }: View, limit: Limit, item: Item): string {
  const count = sale && limitOf(limit, sale, item);
  const names = { item: item.title, sale: sale?.title ?? t('this sale') };
  return count ? t(LIMITS[limit], { ...names, count }) : t('You have reached your limit in {sale}.', names);
}
