import { Problem } from '../http/problems/problem.js';

const DETAILS = {
  missing: 'Send a buyer token as a bearer token.',
  malformed: 'The buyer token is not a JWT with an expiry.',
  signature: 'The buyer token is not signed with a known key.',
  algorithm: 'The buyer token is not signed with the algorithm of the key.',
  expired: 'The buyer token has expired.',
  not_yet_valid: 'The buyer token is not valid yet.',
  issuer: 'The buyer token is not from the expected issuer.',
  audience: 'The buyer token is not for this service.',
  buyer_claim: 'The buyer token holds no usable buyer id.',
};

/** The `reason` of a buyer's 401. */
export type TokenFault = keyof typeof DETAILS;

export const TOKEN_FAULTS = Object.keys(DETAILS) as TokenFault[];

export const UNAUTHORIZED = Object.fromEntries(
  TOKEN_FAULTS.map((reason) => [reason, new Problem('unauthorized', DETAILS[reason], { reason })]),
) as Record<TokenFault, Problem>;
