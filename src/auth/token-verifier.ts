import { hash } from 'node:crypto';
import { createDecoder, createSigner, TokenError } from 'fast-jwt';
import { type LoginSettings, required } from '../config/settings.js';
import type { TokenFault } from './token-faults.js';
import type { Claims, TokenKey } from './token-keys.js';

export type Verdict = Claims | TokenFault;

const DIGEST_BYTES = 32;
const SLOTS = 2 ** 19;

/** Any other error of fast-jwt's is about the token's form. */
const FAULTS: Record<string, TokenFault> = {
  [TokenError.codes.invalidAlgorithm]: 'algorithm',
  [TokenError.codes.missingSignature]: 'signature',
  [TokenError.codes.invalidSignature]: 'signature',
  [TokenError.codes.verifyError]: 'signature',
};

/**
 * A signature is costly, and buyers come again. So this keeps the digest of each good token with its key, in a slot
 * that a later one may take. It is 16 MB of plain bytes, since the garbage of an LRU cache slowed every new token.
 */
const checked = Buffer.alloc(SLOTS * DIGEST_BYTES);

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
  const digests = keys.map(({ fingerprint }) => hash('sha256', `${fingerprint} ${token}`, 'binary'));
  if (digests.some(wasChecked)) return decode(token).payload;

  let fault: TokenFault = keys.length > 0 ? 'algorithm' : 'signature';
  for (const [at, key] of keys.entries()) {
    const verdict = verifyWith(key, token);
    if (typeof verdict !== 'string') {
      checked.write(digests[at]!, offsetOf(digests[at]!), 'binary');
      return verdict;
    }
    if (verdict !== 'algorithm') fault = verdict;
  }
  return fault;
}

function wasChecked(digest: string): boolean {
  const offset = offsetOf(digest);
  return checked.toString('binary', offset, offset + DIGEST_BYTES) === digest;
}

function offsetOf(digest: string): number {
  return (((digest.charCodeAt(0) << 16) | (digest.charCodeAt(1) << 8) | digest.charCodeAt(2)) % SLOTS) * DIGEST_BYTES;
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
