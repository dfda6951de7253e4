import { BuyerClient, type Result } from '../../src/client/index.js';
import { queries } from '../shared/mount.js';

// A shop would sign the token of its own customer. The demo has no accounts, so each tab becomes a guest.

const GUEST_KEY = 'flashsale.guest';

export interface Guest {
  buyerId: string;
  token: string;
}

/** A refusal, thrown so that queries and mutations see it. */
export class Refused extends Error {
  constructor(
    readonly code: string,
    detail: string,
  ) {
    super(detail);
  }
}

function storedGuest(): Guest | undefined {
  const stored = sessionStorage.getItem(GUEST_KEY);
  return stored === null ? undefined : (JSON.parse(stored) as Guest);
}

export const shop = new BuyerClient({ baseUrl: '', token: () => storedGuest()?.token, retries: 2 });

export function becomeAnotherGuest(): void {
  sessionStorage.removeItem(GUEST_KEY);
  // The rest is dropped, not read again: until the new guest has come there is no token to read it with.
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'guest' });
  void queries.resetQueries({ queryKey: ['guest'] });
}

export async function dataOf<T>(call: Promise<Result<T>>): Promise<T> {
  const result = await call;
  if (result.ok) return result.data;
  // A guest's token lasts an hour.
  if (result.problem.code === 'unauthorized') becomeAnotherGuest();
  throw new Refused(result.problem.code, result.problem.detail);
}

/** The two routes that only the demo has, and so the client does not. */
export async function postToDemo<T>(path: string): Promise<T> {
  const guest = storedGuest();
  const response = await fetch(`/v1/demo${path}`, {
    method: 'POST',
    headers: guest && { authorization: `Bearer ${guest.token}` },
  });
  const body: unknown = await response.json();
  if (response.ok) return body as T;
  const { code, detail } = body as { code: string; detail: string };
  throw new Refused(code, detail);
}

export async function currentGuest(): Promise<Guest> {
  const guest = storedGuest() ?? (await postToDemo<Guest>('/guests'));
  sessionStorage.setItem(GUEST_KEY, JSON.stringify(guest));
  return guest;
}
