import type { Customer, RequestContext } from '@vendure/core';

type Claims = Record<string, unknown>;

export interface FlashsaleOptions {
  /** Where flashsale is, such as `https://sale.shop.example`. */
  url: string;
  /** An admin key of flashsale's, with the role `operator`. */
  adminToken: string;
  /** flashsale's `JWT_SECRET`. */
  jwtSecret: string;
  /** Further claims of a buyer's token, for access rules and `onePer`. */
  claims?: (ctx: RequestContext, customer: Customer) => Claims | Promise<Claims>;
  /** The token of the channel in which the sales run. By default, Vendure's default channel. */
  channelToken?: string;
  /** The least time that a buyer has to pay, from the last check. Default 120. */
  holdSeconds?: number;
}

export const OPTIONS = Symbol('flashsale options');
export const LOG = 'Flashsale';

const MAX_HOLD_SECONDS = 604_800;

export function checkOptions(options: FlashsaleOptions): FlashsaleOptions {
  const { url, holdSeconds = 0 } = options;
  const fault = (text: string): Error => new Error(`FlashsalePlugin.init: ${text}`);
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) throw fault('url must be an http or https address.');
  for (const name of ['adminToken', 'jwtSecret'] as const) if (!options[name]) throw fault(`${name} is missing.`);
  if (!Number.isInteger(holdSeconds) || holdSeconds < 0 || holdSeconds > MAX_HOLD_SECONDS) {
    throw fault(`holdSeconds must be a whole number from 0 to ${MAX_HOLD_SECONDS}.`);
  }
  return options;
}
