import { Injectable, type OnModuleInit } from '@nestjs/common';
import { readVariable } from '../config/environment.js';
import { publicKeysOf } from '../config/public-key.js';
import { type LoginSettings, required, Settings } from '../config/settings.js';
import type { BuyerCaller } from '../http/caller.js';
import { isName, MAX_BUYER_ID_LENGTH } from '../http/validation/formats.js';
import { Log } from '../runtime/log.js';
import { andThen, type Soon } from '../runtime/soon.js';
import { KeySet } from './key-set.js';
import { type TokenFault, UNAUTHORIZED } from './token-faults.js';
import { algorithmOf, type Claims, type TokenKey, tokenKey } from './token-keys.js';
import { headerOf, type Verdict, verifyWithAny } from './token-verifier.js';

/** Reads the buyer from a token of the shop's. */
@Injectable()
export class BuyerTokens implements OnModuleInit {
  private readonly keySet?: KeySet;
  private readonly keys: TokenKey[] = [];
  private readonly rules: LoginSettings;

  constructor(settings: Settings, log: Log) {
    this.rules = settings.jwt;
    if (!settings.servesApi) return;
    if (settings.jwt.jwksUrl) this.keySet = new KeySet(settings.jwt.jwksUrl, log);
    this.keys = keysIn(settings);
  }

  /** So that the first buyers need not wait for the keys. */
  onModuleInit(): void {
    this.keySet?.refresh();
  }

  /** Throws a 401 with its reason unless the token is good. A promise only while a key set is being fetched. */
  buyerOf(token: string | undefined): Soon<BuyerCaller> {
    if (!token) throw UNAUTHORIZED.missing;
    const verdict =
      this.keySet && !this.isUnderSecret(token) ? this.keySet.verify(token) : verifyWithAny(this.keys, token);
    return andThen(verdict, (known) => this.buyerIn(known));
  }

  /** Beside a key set, only `JWT_SECRET_SECONDARY` is among `keys`. Its tokens must not wait for the key server. */
  private isUnderSecret(token: string): boolean {
    return this.keys.length > 0 && headerOf(token)?.alg === this.rules.secretAlgorithm;
  }

  private buyerIn(verdict: Verdict): BuyerCaller {
    if (typeof verdict === 'string') throw UNAUTHORIZED[verdict];
    const fault = faultIn(verdict, this.rules);
    if (fault) throw UNAUTHORIZED[fault];
    const claim = verdict[this.rules.buyerClaim];
    const buyerId = Number.isSafeInteger(claim) ? String(claim) : claim;
    if (!isName(buyerId, MAX_BUYER_ID_LENGTH)) throw UNAUTHORIZED.buyer_claim;
    return { kind: 'buyer', buyerId, claims: verdict };
  }
}

/** The keys that the settings hold. Throws if one is unusable, or if there is neither a key nor a key set. */
export function keysIn({ jwt, environment }: Settings): TokenKey[] {
  required(jwt.secret ?? jwt.publicKey ?? jwt.jwksUrl, 'JWT_SECRET, JWT_PUBLIC_KEY or JWT_JWKS_URL');
  const ofKeys = readVariable(environment, 'JWT_PUBLIC_KEY', publicKeysIn) ?? [];
  const ofSecrets = [jwt.secret, jwt.secondarySecret]
    .filter((secret) => secret !== undefined)
    .map((secret) => tokenKey(Buffer.from(secret, jwt.secretEncoding), jwt.secretAlgorithm));
  return [...ofKeys, ...ofSecrets];
}

function publicKeysIn(text: string): TokenKey[] {
  try {
    const keys = publicKeysOf(text);
    if (keys.every(algorithmOf)) return keys.map((key) => tokenKey(key, algorithmOf(key)!));
  } catch {
    // The rule below says more than OpenSSL's message does.
  }
  throw new Error('must be one or more PEM public keys: RSA of 2048 bits or more, a NIST curve, or Ed25519');
}

/**
 * Runs on each use of a token, remembered or not. fast-jwt's own rules would add the leeway to `exp` too, know no
 * audience but `aud`, and give one code for a wrong issuer and a wrong audience.
 */
export function faultIn(
  claims: Claims,
  { issuer, audience, audienceClaim, leewaySeconds }: LoginSettings,
): TokenFault | undefined {
  const { exp, nbf = 0, iss } = claims;
  if (typeof exp !== 'number' || typeof nbf !== 'number') return 'malformed';
  const nowSeconds = Date.now() / 1000;
  if (nowSeconds > exp) return 'expired';
  if (nowSeconds + leewaySeconds < nbf) return 'not_yet_valid';
  if (issuer !== undefined && iss !== issuer) return 'issuer';
  if (audience === undefined) return undefined;
  const named = claims[audienceClaim];
  return named === audience || (Array.isArray(named) && named.includes(audience)) ? undefined : 'audience';
}
