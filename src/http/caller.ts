import type { FastifyRequest } from 'fastify';
import type { Soon } from '../runtime/soon.js';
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

/** A buyer, or an admin of at least this role. */
export type CallerKind = 'buyer' | AdminRole;

/** Provided by `Callers` of src/auth, which this folder may not import. */
export abstract class CallerCheck {
  /** Sets `request.caller`, or fails with a 401, 403 or 429. */
  abstract admit(request: FastifyRequest, kind: CallerKind): Soon<void>;
}

export const isRead = ({ method }: FastifyRequest): boolean => method === 'GET' || method === 'HEAD';

declare module 'fastify' {
  interface FastifyRequest {
    /** Set on a route that needs a token. */
    caller?: AdminCaller | BuyerCaller;
  }
}
