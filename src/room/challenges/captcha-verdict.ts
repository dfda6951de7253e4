// The codes of Turnstile, hCaptcha and reCAPTCHA for a response that is missing, wrong, expired or used.
const FAULT_OF_RESPONSE = /-response$|^timeout-or-duplicate$|^browser-error$/;
const LEAST_SCORE = 0.5;
const MAX_LOGGED_LENGTH = 200;

/** What a provider's `siteverify` answers, as far as it keeps to the form. */
export interface Verdict {
  success?: unknown;
  'error-codes'?: unknown;
  score?: unknown;
  score_reason?: unknown;
}

/** Whether the buyer passes. Throws if the fault is the shop's or the provider's, or if the answer is in doubt. */
export function passes(verifyUrl: string, status: number, verdict: Verdict): boolean {
  const { success, score } = verdict;
  const codes = [verdict['error-codes'] ?? []].flat().map(String);
  if (status === 200 && codes.length === 0 && typeof success === 'boolean') {
    if (!success || score === undefined || score === null) return success;
    if (typeof score === 'number') return (scoresRisk(verifyUrl, verdict) ? 1 - score : score) >= LEAST_SCORE;
  }
  const blamesResponse = codes.length > 0 && codes.every((code) => FAULT_OF_RESPONSE.test(code));
  if (success === false && blamesResponse && status < 500 && status !== 429) return false;
  const said = JSON.stringify({ success, codes, score }).slice(0, MAX_LOGGED_LENGTH);
  throw new Error(`the provider answered ${status} ${said}`);
}

/** reCAPTCHA's 1 is a person, and hCaptcha's a script. Only hCaptcha has `score_reason`, which tells it behind a proxy. */
function scoresRisk(verifyUrl: string, verdict: Verdict): boolean {
  return 'score_reason' in verdict || /(?:^|\.)hcaptcha\.com$/.test(new URL(verifyUrl).hostname);
}
