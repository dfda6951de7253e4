import { hash } from 'node:crypto';
import { createDecoder, createSigner, TokenError } from 'fast-jwt';
import { LRUCache } from 'lru-cache';
import { type LoginSettings, required } from '../config/settings.js';
import type { TokenFault } from './token-faults.js';
import type { Claims, TokenKey } from './token-keys.js';

export type Verdict = Claims | TokenFault;

// About 30 MB, whatever the size of the tokens.
const MAX_REMEMBERED = 250_000;

/** Any other error of fast-jwt's is about the token's form. */
const FAULTS: Record<string, TokenFault> = {
  [TokenError.codes.invalidAlgorithm]: 'algorithm',
  [TokenError.codes.missingSignature]: 'signature',
  [TokenError.codes.invalidSignature]: 'signature',
  [TokenError.codes.verifyError]: 'signature',
};

/** By a token's digest, the fingerprint of the key that signed it. A signature is costly, and buyers come again. */
const signers = new LRUCache<string, string>({ maxSize: MAX_REMEMBERED, sizeCalculation: () => 1 });

const decode = createDecoder({ complete: true }) as (token: string) => { header: Claims; payload: Claims };

/** Undefined unless the token has the form of a JWT. Nothing in it is proven yet. */
export function headerOf(token: string): Claims | undefined {
  try {
    return decode(token).header;
  } catch {
    return undefined;
  }
}

/** The token's claims if one of these keys has signed it. The caller judges them, expiry included. */
export function verifyWithAny(keys: TokenKey[], token: string): Verdict {
  const digest = hash('sha256', token, 'binary');
  const signer = signers.get(digest);
  if (keys.some(({ fingerprint }) => fingerprint === signer)) return decode(token).payload;

  let fault: TokenFault = keys.length > 0 ? 'algorithm' : 'signature';
  for (const key of keys) {
    const verdict = verifyWith(key, token);
    if (typeof verdict !== 'string') {
      signers.set(digest, key.fingerprint);
      return verdict;
    }
    if (verdict !== 'algorithm') fault = verdict;
  }
  return fault;
}

function verifyWith({ verify }: TokenKey, token: string): Verdict {
  try {
    const claims = verify(token);
    // Base64 has spare bits, which fast-jwt ignores. So one signature could be spelled in several ways.
    const signature = token.slice(token.lastIndexOf('.') + 1);
    return Buffer.from(signature, 'base64url').toString('base64url') === signature ? claims : 'signature';
  } catch (error) {
    return FAULTS[(error as TokenError).code] ?? 'malformed';
  }
}

/** A one-hour token that this service accepts. */
export function signBuyerToken(buyerId: string, rules: LoginSettings): string {
  const key = Buffer.from(required(rules.secret, 'JWT_SECRET'), rules.secretEncoding);
  const sign = createSigner({ key, algorithm: rules.secretAlgorithm, expiresIn: 3_600_000, iss: rules.issuer });
  return sign({ [rules.audienceClaim]: rules.audience, [rules.buyerClaim]: buyerId });
}
