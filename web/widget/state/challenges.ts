import type { FlashSaleElement } from '../public/widget.js';
import type { Problem } from '../../../src/client/index.js';
import type { Cause } from '../screen/facts.js';

/** Ends an action before the service has been asked. */
export class Stopped extends Error {
  constructor(readonly code: Exclude<Cause, Problem>['code'] | 'challenge_failed') {
    super(code);
  }
}

/** For what a call has thrown. Anything else, such as a fault of `getToken`, counts as no answer. */
export function failureOfThrown(error: unknown): { ok: false; problem: Cause } {
  return { ok: false, problem: { code: error instanceof Stopped ? error.code : 'no_answer' } as Cause };
}

/** Asks the page. The buyer may give up, and the page may have no way to ask. */
export async function solveCaptcha(page: Pick<FlashSaleElement, 'solveCaptcha'>, siteKey: string): Promise<string> {
  if (!page.solveCaptcha) console.error('This sale has a captcha, so <flash-sale> needs its `solveCaptcha` property.');
  try {
    return await page.solveCaptcha!(siteKey);
  } catch {
    throw new Stopped('challenge_failed');
  }
}

export async function solveWork(challenge: object, signal?: AbortSignal): Promise<string> {
  if (!isSecureContext) throw new Stopped('insecure_page');
  const solver = await import('../../../src/client/proof-of-work.js').catch(() => {
    throw new Stopped('no_solver');
  });
  return solver.solveWork(challenge, signal);
}
