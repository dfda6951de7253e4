import type { KeyObject } from 'node:crypto';
import { type Algorithm, createSigner, createVerifier } from 'fast-jwt';
import { required, type Settings } from '../config/settings.js';

type TokenRules = Settings['jwt'];

/** A token's claims, or undefined if it is forged, expired, or for another issuer or audience. */
export type TokenVerifier = (token: string) => Record<string, unknown> | undefined;

const CURVES: Record<string, Algorithm> = { prime256v1: 'ES256', secp384r1: 'ES384', secp521r1: 'ES512' };
const MIN_RSA_BITS = 2048;

/** The algorithm follows the key, never the token. Undefined for a key that cannot sign tokens safely. */
export function algorithmOf(key: KeyObject): Algorithm | undefined {
  const { modulusLength = 0, namedCurve = '' } = key.asymmetricKeyDetails ?? {};
  if (key.asymmetricKeyType === 'rsa') return modulusLength >= MIN_RSA_BITS ? 'RS256' : undefined;
  if (key.asymmetricKeyType === 'ec') return CURVES[namedCurve];
  return key.asymmetricKeyType === 'ed25519' || key.asymmetricKeyType === 'ed448' ? 'EdDSA' : undefined;
}

export function tokenVerifier(key: string | KeyObject, algorithm: Algorithm, rules: TokenRules): TokenVerifier {
  const verify = createVerifier({
    key: typeof key === 'string' ? key : key.export({ type: 'spki', format: 'pem' }),
    algorithms: [algorithm],
    requiredClaims: ['exp', ...(rules.issuer ? ['iss'] : []), ...(rules.audience ? ['aud'] : [])],
    ...(rules.issuer && { allowedIss: rules.issuer }),
    ...(rules.audience && { allowedAud: rules.audience }),
  });
  return (token) => {
    try {
      const claims = verify(token) as Record<string, unknown>;
      return typeof claims.exp === 'number' ? claims : undefined;
    } catch {
      return undefined;
    }
  };
}

/** A one-hour token that this service accepts. */
export function signBuyerToken(buyerId: string, rules: TokenRules): string {
  const key = required(rules.secret, 'JWT_SECRET');
  const sign = createSigner({ key, algorithm: 'HS256', expiresIn: 3_600_000, iss: rules.issuer, aud: rules.audience });
  return sign({ [rules.buyerClaim]: buyerId });
}
