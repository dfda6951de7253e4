// The one file of the client that needs a library. It is loaded only when a sale asks for work.
import { type Challenge, solveChallenge } from 'altcha-lib';
import { deriveKey } from 'altcha-lib/algorithms/web/pbkdf2';

/** Gives the payload that ALTCHA's own widget would. */
export async function solveWork(given: object, signal?: AbortSignal): Promise<string> {
  const challenge = given as Challenge;
  // The library takes a controller, and reads only its signal.
  const controller = signal && ({ signal } as AbortController);
  const solution = await solveChallenge({ challenge, deriveKey, controller, timeout: 0 });
  signal?.throwIfAborted();
  return btoa(JSON.stringify({ challenge, solution }));
}
