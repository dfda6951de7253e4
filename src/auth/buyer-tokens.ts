import { Injectable, type OnModuleInit } from '@nestjs/common';
import { readVariable } from '../config/environment.js';
import { publicKeysOf } from '../config/public-key.js';
import { type LoginSettings, required, Settings } from '../config/settings.js';
import type { BuyerCaller } from '../http/caller.js';
import { isName, MAX_BUYER_ID_LENGTH } from '../http/validation/formats.js';
import { Log } from '../runtime/log.js';
import { KeySet } from './key-set.js';
import { UNAUTHORIZED } from './token-faults.js';
import { headerOf } from './token-parts.js';
import { algorithmOf, type TokenVerifier, tokenVerifier, type Verdict, verifyWithAny } from './token-verifier.js';

/** Reads the buyer from a token of the shop's. */
@Injectable()
export class BuyerTokens implements OnModuleInit {
  private readonly keySet?: KeySet;
  private readonly verifiers: TokenVerifier[] = [];
  private readonly buyerClaim: string;
  private readonly secretAlgorithm: string;

  constructor(settings: Settings, log: Log) {
    this.buyerClaim = settings.jwt.buyerClaim;
    this.secretAlgorithm = settings.jwt.secretAlgorithm;
    if (!settings.servesApi) return;
    if (settings.jwt.jwksUrl) this.keySet = new KeySet(settings.jwt.jwksUrl, settings.jwt, log);
    this.verifiers = verifiersFor(settings);
  }

  /** So that the first buyers need not wait for the keys. */
  onModuleInit(): void {
    this.keySet?.refresh();
  }

  /** Throws a 401 with its reason unless the token is good. A promise only while a key set is being fetched. */
  buyerOf(token: string | undefined): BuyerCaller | Promise<BuyerCaller> {
    if (!token) throw UNAUTHORIZED.missing;
    const verdict =
      this.keySet && !this.isUnderSecret(token) ? this.keySet.verify(token) : verifyWithAny(this.verifiers, token);
    return verdict instanceof Promise ? verdict.then((fetched) => this.buyerIn(fetched)) : this.buyerIn(verdict);
  }

  /** Beside a key set, only `JWT_SECRET_SECONDARY` has a verifier here. Its tokens must not wait for the key server. */
  private isUnderSecret(token: string): boolean {
    return this.verifiers.length > 0 && headerOf(token)?.alg === this.secretAlgorithm;
  }

  private buyerIn(verdict: Verdict): BuyerCaller {
    if (typeof verdict === 'string') throw UNAUTHORIZED[verdict];
    const claim = verdict[this.buyerClaim];
    const buyerId = Number.isSafeInteger(claim) ? String(claim) : claim;
    if (!isName(buyerId, MAX_BUYER_ID_LENGTH)) throw UNAUTHORIZED.buyer_claim;
    return { kind: 'buyer', buyerId, claims: verdict };
  }
}

/** For the keys that the settings hold. Throws if one is unusable, or if there is neither a key nor a key set. */
export function verifiersFor({ jwt, environment }: Settings): TokenVerifier[] {
  required(jwt.secret ?? jwt.publicKey ?? jwt.jwksUrl, 'JWT_SECRET, JWT_PUBLIC_KEY or JWT_JWKS_URL');
  const ofKeys = readVariable(environment, 'JWT_PUBLIC_KEY', (text) => publicKeyVerifiers(text, jwt)) ?? [];
  const ofSecrets = [jwt.secret, jwt.secondarySecret]
    .filter((secret) => secret !== undefined)
    .map((secret) => tokenVerifier(Buffer.from(secret, jwt.secretEncoding), jwt.secretAlgorithm, jwt));
  return [...ofKeys, ...ofSecrets];
}

function publicKeyVerifiers(text: string, rules: LoginSettings): TokenVerifier[] {
  try {
    const keys = publicKeysOf(text);
    if (keys.every(algorithmOf)) return keys.map((key) => tokenVerifier(key, algorithmOf(key)!, rules));
  } catch {
    // The rule below says more than OpenSSL's message does.
  }
  throw new Error('must be one or more PEM public keys: RSA of 2048 bits or more, a NIST curve, or Ed25519');
}
