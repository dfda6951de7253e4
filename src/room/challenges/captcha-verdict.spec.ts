import { passes } from './captcha-verdict.js';

const VERIFY_URL = 'https://captcha.example/siteverify';

const failing = (...codes: string[]) => ({ success: false, 'error-codes': codes });

it.each([
  [200, failing()],
  [200, failing('invalid-input-response')],
  [400, failing('missing-input-response')],
  [200, failing('timeout-or-duplicate')],
  [200, failing('expired-input-response', 'already-seen-response')],
])('refuses the buyer on %i %j', (status, verdict) => {
  expect(passes(VERIFY_URL, status, verdict)).toBe(false);
});

it.each([
  [200, failing('invalid-sitekey')],
  [200, failing('bad-request')],
  [200, failing('invalid-input-response', 'invalid-input-secret')],
  [200, failing('a-code-of-the-future')],
  [200, { success: false, 'error-codes': 'internal-error' }],
  [429, failing()],
  [429, failing('invalid-input-response')],
  [403, failing()],
  [500, { success: true }],
  [200, { success: true, 'error-codes': ['Over free quota.'] }],
  [200, { success: true, score: 'high' }],
  [200, {}],
])('neither admits nor blames the buyer on %i %j', (status, verdict) => {
  expect(() => passes(VERIFY_URL, status, verdict)).toThrow(`the provider answered ${status}`);
});

it("refuses a score under 0.5, and reads hCaptcha's the other way", () => {
  const outcomes = (url: string, more = {}) =>
    [0, 0.4, 0.5, 0.6, 1].map((score) => passes(url, 200, { success: true, score, ...more }));

  expect(passes(VERIFY_URL, 200, { success: true, 'error-codes': [] })).toBe(true);
  expect(outcomes(VERIFY_URL)).toEqual([false, false, true, true, true]);
  expect(outcomes(VERIFY_URL, { score_reason: [] })).toEqual([true, true, true, false, false]);
  expect(outcomes('https://api.hcaptcha.com/siteverify')).toEqual([true, true, true, false, false]);
});
