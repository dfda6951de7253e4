import type { LoginSettings } from '../config/settings.js';
import type { TokenFault } from './token-faults.js';
import type { Claims } from './token-keys.js';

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
