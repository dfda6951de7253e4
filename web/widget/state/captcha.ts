import type { Problem, Refusal } from '../../../src/client/index.js';
import type { FlashSaleElement } from '../public/widget.js';

class CaptchaFailed extends Error {}

/** Asks the page. The buyer may give up, and the page may have no way to ask. */
export async function solveCaptcha(page: Pick<FlashSaleElement, 'solveCaptcha'>, siteKey: string): Promise<string> {
  if (!page.solveCaptcha) console.error('This sale has a captcha, so <flash-sale> needs its `solveCaptcha` property.');
  try {
    return await page.solveCaptcha!(siteKey);
  } catch {
    throw new CaptchaFailed();
  }
}

/** For what a call has thrown. Anything but a failed captcha, such as a fault of `getToken`, counts as no answer. */
export function refusalOfThrown(error: unknown): Refusal | undefined {
  if (!(error instanceof CaptchaFailed)) return undefined;
  return { ok: false, status: 0, problem: { code: 'challenge_failed' } as Problem };
}
