import { BuyerClient } from '../../src/client/index.js';
import { newKey } from '../../src/client/transport.js';
import type { ProblemDetail } from '../shared/service-messages.js';
import { detailText } from '../shared/text.js';

// A shop would sign the token of its own customer. The demo has no accounts, so each browser becomes a guest.

const STORED_KEY = 'flashsale.guestKey';

export interface Guest {
  buyerId: string;
  token: string;
}

export function becomeAnotherGuest(): void {
  localStorage.removeItem(STORED_KEY);
  location.reload();
}

/** The same guest each time, with a new token. */
export function signIn(): Promise<Guest> {
  const key = localStorage.getItem(STORED_KEY) ?? newKey();
  localStorage.setItem(STORED_KEY, key);
  return postToDemo('/guests', { 'idempotency-key': key });
}

export async function getToken(): Promise<string> {
  return (await signIn()).token;
}

export const shop = new BuyerClient({ baseUrl: '', token: getToken });

/** The two routes that only the demo has, and so the client does not. */
export async function postToDemo<T>(path: string, headers: Record<string, string>): Promise<T> {
  const response = await fetch(`/v1/demo${path}`, { method: 'POST', headers });
  const body: unknown = await response.json();
  if (!response.ok) throw new Error(detailText(body as ProblemDetail));
  return body as T;
}
