import type { FastifyRequest } from 'fastify';
import type { Soon } from '../runtime/soon.js';
import type { AdminRole } from './caller.js';

/** A buyer, or an admin of at least this role. */
export type CallerKind = 'buyer' | AdminRole;

/** Provided by `Callers` of src/auth, which this folder may not import. */
export abstract class CallerCheck {
  /** Sets `request.caller`, or fails with a 401, 403 or 429. */
  abstract admit(request: FastifyRequest, kind: CallerKind): Soon<void>;
}
