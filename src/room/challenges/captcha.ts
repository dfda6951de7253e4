import { hash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type CaptchaSettings, Settings } from '../../config/settings.js';
import { Log } from '../../runtime/log.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { Problem } from '../../http/problems/problem.js';
import { type Holder, nameOf } from '../holder.js';
import { passes, type Verdict } from './captcha-verdict.js';

const TIMEOUT_MS = 3000;
const MAX_RUNNING = 1000;

const NO_VERDICT = Problem.unavailable('The captcha could not be checked.');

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
    if (this.running >= MAX_RUNNING) throw this.noVerdict(`${MAX_RUNNING} checks are waiting for the provider`);
    this.running++;
    try {
      return await verify(provider, holder, response);
    } catch (error) {
      throw this.noVerdict((error as Error).message);
    } finally {
      this.running--;
    }
  }

  private get provider(): CaptchaSettings {
    if (this.settings.captcha) return this.settings.captcha;
    throw this.noVerdict('a sale asks for one, and CAPTCHA_VERIFY_URL is not set here');
  }

  private noVerdict(cause: string): Problem {
    this.log.fault('checking a captcha', new Unavailable(cause));
    return NO_VERDICT;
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
  // A proxy's page of HTML is judged by its status, and stays out of the log.
  const verdict = (await reply.json().catch(() => null)) as Verdict | null;
  return passes(verifyUrl, reply.status, verdict ?? {});
}

function uuidOf(text: string): string {
  return hash('sha256', text).replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
}
