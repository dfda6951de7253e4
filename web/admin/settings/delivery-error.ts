import { t, type Text as Phrase } from '../../shared/text.js';
import type { Delivery } from '../api/types.js';

const ERRORS: Partial<Record<NonNullable<Delivery['errorCode']>, Phrase>> = {
  status: 'The server answered {status}',
  timeout: 'No answer came in time',
  closed: 'The server hung up with no answer',
  private_address: 'The address is private, and WEBHOOK_ALLOW_PRIVATE is not set',
};

/** A fault of the network or of TLS shows in the system's own words. */
export function errorText({
  error,
  errorCode,
  responseStatus,
}: Pick<Delivery, 'error' | 'errorCode' | 'responseStatus'>): string | null {
  const phrase = errorCode && ERRORS[errorCode];
  return phrase ? t(phrase, { status: String(responseStatus) }) : error;
}
