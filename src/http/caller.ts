import { Problem } from './problems/problem.js';

export const UNKNOWN_ADMIN = new Problem('unauthorized', 'Send the admin token or an admin key as a bearer token.');

/** Each role may do all that the ones before it may. `owner` is `ADMIN_TOKEN`. */
export const ADMIN_ROLES = ['monitor', 'viewer', 'shop', 'operator', 'owner'] as const;

export type AdminRole = (typeof ADMIN_ROLES)[number];

export function includesRole(role: AdminRole, needed: AdminRole): boolean {
  return ADMIN_ROLES.indexOf(role) >= ADMIN_ROLES.indexOf(needed);
}

export interface AdminCaller {
  kind: 'admin';
  role: AdminRole;
  /** Null for `ADMIN_TOKEN`. */
  keyId: string | null;
  name: string;
}

export interface BuyerCaller {
  kind: 'buyer';
  buyerId: string;
  /** Of their token. */
  claims: Record<string, unknown>;
}

export type Caller = AdminCaller | BuyerCaller;

declare module 'fastify' {
  interface FastifyRequest {
    /** Set by the guard of a route that needs a token. */
    caller?: Caller;
  }
}
