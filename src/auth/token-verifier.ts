import type { KeyObject } from 'node:crypto';
import { type Algorithm, createSigner } from 'fast-jwt';
import { type LoginSettings, required } from '../config/settings.js';
import { type HmacAlgorithm, hmacCheck } from './hmac.js';
import { publicKeyCheck } from './public-key-check.js';
import type { TokenFault } from './token-faults.js';
import { type Claims, claimsOf, headerOf } from './token-parts.js';

export type Verdict = Claims | TokenFault;
export type TokenVerifier = (token: string) => Verdict;

const CURVES: Record<string, Algorithm> = { prime256v1: 'ES256', secp384r1: 'ES384', secp521r1: 'ES512' };
// Newer signers write the curve in place of EdDSA.
const EDWARDS_CURVES: Record<string, string> = { ed25519: 'Ed25519', ed448: 'Ed448' };
const MIN_RSA_BITS = 2048;

/** The algorithm follows the key, never the token. Undefined for a key that cannot sign tokens safely. */
export function algorithmOf(key: KeyObject): Algorithm | undefined {
  const { modulusLength = 0, namedCurve = '' } = key.asymmetricKeyDetails ?? {};
  if (key.asymmetricKeyType === 'rsa') return modulusLength >= MIN_RSA_BITS ? 'RS256' : undefined;
  if (key.asymmetricKeyType === 'ec') return CURVES[namedCurve];
  return key.asymmetricKeyType! in EDWARDS_CURVES ? 'EdDSA' : undefined;
}

export function tokenVerifier(key: Buffer | KeyObject, algorithm: Algorithm, rules: LoginSettings): TokenVerifier {
  const isSecret = Buffer.isBuffer(key);
  const curve = isSecret ? undefined : EDWARDS_CURVES[key.asymmetricKeyType!];
  const algorithms = curve ? [algorithm, curve as Algorithm] : [algorithm];
  const isSigned = isSecret ? hmacCheck(key, algorithm as HmacAlgorithm) : publicKeyCheck(key, algorithms);
  return (token) => {
    const header = headerOf(token);
    // `crit` names extensions that a reader must know, and none is known here.
    if (!header || header.crit) return 'malformed';
    if (token.endsWith('.')) return 'signature';
    if (!algorithms.includes(header.alg as Algorithm)) return 'algorithm';
    if (!isSigned(token)) return 'signature';
    const claims = claimsOf(token);
    return claims ? (faultIn(claims, rules) ?? claims) : 'malformed';
  };
}

/** The verdict of the key that signed the token, if one did. */
export function verifyWithAny(verifiers: TokenVerifier[], token: string): Verdict {
  let fault: TokenFault = verifiers.length > 0 ? 'algorithm' : 'signature';
  for (const verify of verifiers) {
    const verdict = verify(token);
    if (verdict === 'signature') fault = verdict;
    else if (verdict !== 'algorithm') return verdict;
  }
  return fault;
}

function faultIn(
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

/** A one-hour token that this service accepts. */
export function signBuyerToken(buyerId: string, rules: LoginSettings): string {
  const key = Buffer.from(required(rules.secret, 'JWT_SECRET'), rules.secretEncoding);
  const sign = createSigner({ key, algorithm: rules.secretAlgorithm, expiresIn: 3_600_000, iss: rules.issuer });
  return sign({ [rules.audienceClaim]: rules.audience, [rules.buyerClaim]: buyerId });
}
