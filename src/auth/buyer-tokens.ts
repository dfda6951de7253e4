import { Injectable } from '@nestjs/common';
import { readVariable } from '../config/environment.js';
import { publicKeyOf } from '../config/public-key.js';
import { required, Settings } from '../config/settings.js';
import type { BuyerCaller } from '../http/caller.js';
import { isName, MAX_BUYER_ID_LENGTH } from '../http/formats.js';
import { Log } from '../runtime/log.js';
import { KeySet } from './key-set.js';
import { algorithmOf, type TokenVerifier, tokenVerifier } from './token-verifier.js';

type Claims = ReturnType<TokenVerifier>;
type Verify = (token: string) => Claims | Promise<Claims>;

/** Reads the buyer from a token of the shop's. */
@Injectable()
export class BuyerTokens {
  private readonly verify: Verify;
  private readonly buyerClaim: string;

  constructor(settings: Settings, log: Log) {
    this.buyerClaim = settings.jwt.buyerClaim;
    this.verify = settings.servesApi ? verifierFor(settings, log) : () => undefined;
  }

  /** Undefined unless the token is good. A promise only while a key set is being fetched. */
  buyerOf(token: string | undefined): BuyerCaller | undefined | Promise<BuyerCaller | undefined> {
    if (token === undefined) return undefined;
    const claims = this.verify(token);
    return claims instanceof Promise ? claims.then((fetched) => this.buyerIn(fetched)) : this.buyerIn(claims);
  }

  private buyerIn(claims: Claims): BuyerCaller | undefined {
    const claim = claims?.[this.buyerClaim];
    const buyerId = Number.isSafeInteger(claim) ? String(claim) : claim;
    return claims && isName(buyerId, MAX_BUYER_ID_LENGTH) ? { kind: 'buyer', buyerId, claims } : undefined;
  }
}

function verifierFor({ jwt, environment }: Settings, log: Log): Verify {
  if (jwt.jwksUrl) {
    const keySet = new KeySet(jwt.jwksUrl, jwt, log);
    return (token) => keySet.verify(token);
  }
  return (
    readVariable(environment, 'JWT_PUBLIC_KEY', (text) => publicKeyVerifier(text, jwt)) ??
    tokenVerifier(required(jwt.secret, 'JWT_SECRET, JWT_PUBLIC_KEY or JWT_JWKS_URL'), 'HS256', jwt)
  );
}

function publicKeyVerifier(text: string, rules: Settings['jwt']): TokenVerifier {
  try {
    const key = publicKeyOf(text);
    const algorithm = algorithmOf(key);
    if (algorithm) return tokenVerifier(key, algorithm, rules);
  } catch {
    // The rule below says more than OpenSSL's message does.
  }
  throw new Error('must be a PEM public key: RSA of 2048 bits or more, a NIST curve, or Ed25519');
}
