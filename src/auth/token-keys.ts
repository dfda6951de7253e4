import { hash, type KeyObject } from 'node:crypto';
import { type Algorithm, createVerifier } from 'fast-jwt';

export type Claims = Record<string, unknown>;

export interface TokenKey {
  /** The same for the same key and algorithm, also after a key set has been fetched again. */
  fingerprint: string;
  /** Checks the form, the algorithm and the signature, but no claim. Throws fast-jwt's `TokenError`. */
  verify: (token: string) => Claims;
}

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

/** From a secret or a public key. */
export function tokenKey(source: Buffer | KeyObject, algorithm: Algorithm): TokenKey {
  const isSecret = Buffer.isBuffer(source);
  const key = isSecret ? source : source.export({ type: 'spki', format: 'pem' });
  const curve = isSecret ? undefined : EDWARDS_CURVES[source.asymmetricKeyType!];
  const algorithms = curve ? [algorithm, curve as Algorithm] : [algorithm];
  return {
    fingerprint: `${algorithm} ${hash('sha256', key, 'base64')}`,
    verify: createVerifier({ key, algorithms, ignoreNotBefore: true, ignoreExpiration: true }),
  };
}
