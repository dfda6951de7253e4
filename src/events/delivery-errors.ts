import type { Delivery } from '../client/resources.js';

export const TIMEOUT_MS = 10_000;

export const ERROR_CODES = ['status', 'timeout', 'closed', 'private_address', 'network'] as const;

/** A delivery stores only the text, by which its code is found again. So these are not to be reworded. */
export const ERRORS = {
  timeout: `no answer within ${TIMEOUT_MS / 1000} s`,
  closed: 'closed with no answer',
  private_address: 'the address is private, and WEBHOOK_ALLOW_PRIVATE is not set',
};

export type AttemptView = Pick<Delivery, 'responseStatus' | 'error' | 'errorCode'>;

export function attemptView({ responseStatus, error }: Omit<AttemptView, 'errorCode'>): AttemptView {
  const known = (Object.keys(ERRORS) as (keyof typeof ERRORS)[]).find((code) => ERRORS[code] === error);
  const errorCode = responseStatus === null ? (known ?? 'network') : 'status';
  return { responseStatus, error, errorCode: error === null ? null : errorCode };
}
