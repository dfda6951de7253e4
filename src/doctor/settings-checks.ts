import { AdminTokens } from '../auth/admin-tokens.js';
import { keysIn } from '../auth/buyer-tokens.js';
import { fetchSigningKeys, NO_SIGNING_KEY } from '../auth/key-server.js';
import { SettingError } from '../config/environment.js';
import type { Settings } from '../config/settings.js';
import { alipayReader } from '../payments/providers/alipay.js';
import { stripeReader } from '../payments/providers/stripe.js';
import { wechatReader } from '../payments/providers/wechat.js';
import { danger, type Finding, ok } from './check.js';

/** Reads the settings that only a part of the service reads, as that part does at boot. */
export async function checkSettings(settings: Settings): Promise<Finding[]> {
  const { jwt, environment, servesApi } = settings;
  const readers = [
    () => new AdminTokens(settings),
    () => jwt.jwksUrl ?? keysIn(settings),
    () => stripeReader(environment),
    () => wechatReader(environment),
    () => alipayReader(environment),
  ];
  const findings: Finding[] = [];
  for (const read of servesApi ? readers : []) {
    try {
      await read();
    } catch (error) {
      findings.push(badSetting(error));
    }
  }
  if (findings.length === 0) findings.push(ok('settings', 'Each setting and key is usable.'));
  if (servesApi && jwt.jwksUrl) findings.push(await checkKeySet(jwt.jwksUrl));
  return findings;
}

/** Throws any other error on. */
export function badSetting(error: unknown): Finding {
  if (!(error instanceof SettingError)) throw error;
  return danger('settings', `${error.message}.`, 'Correct it in the environment or in .env.');
}

async function checkKeySet(url: string): Promise<Finding> {
  try {
    const { length } = await fetchSigningKeys(url);
    if (length === 0) throw new Error(NO_SIGNING_KEY);
    return ok('login_keys', `Signing keys at JWT_JWKS_URL: ${length}.`);
  } catch (error) {
    return danger('login_keys', `No buyer can log in: ${(error as Error).message}.`, 'Check JWT_JWKS_URL.');
  }
}
