import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type CaptchaSettings, Settings } from '../../config/settings.js';
import { Log } from '../../runtime/log.js';
import { Problem } from '../../http/problems/problem.js';
import { type Holder, nameOf } from '../holder.js';

const TIMEOUT_MS = 3000;
const MAX_RUNNING = 1000;
// Not the buyer's fault.
const OUR_FAULT = /secret|internal-error/;

const NO_VERDICT = Problem.unavailable('The captcha could not be checked.');

interface Verdict {
  success?: unknown;
  'error-codes'?: string[];
}

/** Turnstile, hCaptcha and reCAPTCHA share one form. */
@Injectable()
export class Captcha {
  private running = 0;

  constructor(
    private readonly settings: Settings,
    private readonly log: Log,
  ) {}

  get siteKey(): string {
    return this.provider.siteKey;
  }

  async isSolved(holder: Holder, response: string): Promise<boolean> {
    const { provider } = this;
    if (this.running >= MAX_RUNNING) throw NO_VERDICT;
    this.running++;
    try {
      return await verify(provider, holder, response);
    } catch (error) {
      this.log.fault('checking a captcha', error);
      throw NO_VERDICT;
    } finally {
      this.running--;
    }
  }

  private get provider(): CaptchaSettings {
    if (this.settings.captcha) return this.settings.captcha;
    this.log.fault('checking a captcha', new Error('a sale asks for one, and CAPTCHA_VERIFY_URL is not set here'));
    throw NO_VERDICT;
  }
}

async function verify(
  { verifyUrl, secret, siteKey }: CaptchaSettings,
  holder: Holder,
  response: string,
): Promise<boolean> {
  // A response is good once. Under this key Turnstile answers the same buyer's retry as it did the first try.
  const retryKey = uuidOf(`${nameOf(holder)}\t${response}`);
  const reply = await fetch(verifyUrl, {
    method: 'POST',
    body: new URLSearchParams({ secret, response, sitekey: siteKey, idempotency_key: retryKey }),
    redirect: 'error',
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const { success, 'error-codes': codes = [] } = (await reply.json()) as Verdict;
  if (reply.status >= 500 || typeof success !== 'boolean' || codes.some((code) => OUR_FAULT.test(code))) {
    throw new Error(`the provider answered ${reply.status} ${codes.join()}`);
  }
  return success;
}

function uuidOf(text: string): string {
  return hash('sha256', text).replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}
