import type { Text } from '../../shared/text.js';

const REFUSALS: [code: string, name: Text, color: string][] = [
  ['sold_out', 'Sold out', 'orange.6'],
  ['limit_reached', 'Over the limit', 'violet.5'],
  ['insufficient_stock', 'Too few left', 'yellow.6'],
  ['not_started', 'Too early', 'blue.5'],
  ['paused', 'Paused', 'cyan.6'],
  ['ended', 'Ended', 'gray.6'],
  ['banned', 'Banned', 'pink.6'],
  ['not_eligible', 'Not eligible', 'pink.3'],
  ['pass_required', 'Not let in by the room', 'cyan.3'],
  ['price_changed', 'Price had changed', 'green.4'],
  ['outside_region', 'Outside the regions', 'lime.7'],
  ['challenge_failed', 'Failed the check for scripts', 'lime.4'],
  ['invalid_state', 'Not possible then', 'gray.4'],
  ['rate_limited', 'Too many tries', 'grape.6'],
  ['unauthorized', 'Not signed in', 'teal.7'],
  ['invalid_request', 'Faulty request', 'dark.3'],
  ['not_found', 'Unknown item', 'indigo.3'],
  ['unavailable', 'Service unavailable', 'red.7'],
];
export const REFUSAL_NAMES = Object.fromEntries(REFUSALS.map(([code, name]) => [code, name]));
export const REFUSAL_COLORS = Object.fromEntries(REFUSALS.map(([code, , color]) => [code, color]));
