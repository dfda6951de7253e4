import type { FastifyRequest } from 'fastify';
import type { Log } from '../../runtime/log.js';
import { UNKNOWN_ADMIN } from '../caller.js';
import type { Problem } from './problem.js';
import { jsonOf } from '../request.js';

const RUN_LENGTH = 5;
const RUN_MS = 60_000;
const MAX_LOGGED_LENGTH = 200;

/** By the reason of a 401, what an operator should look at. */
const SUSPECTS: Record<string, string> = {
  missing: 'that the storefront, and any proxy, sends the Authorization header',
  malformed: 'that the login gives a JWT with `exp`',
  signature: 'JWT_SECRET and JWT_SECRET_ENCODING, JWT_PUBLIC_KEY or JWT_JWKS_URL',
  algorithm: 'JWT_SECRET_ALGORITHM, and whether the login signs with a secret or a key',
  expired: "this machine's clock, and that the storefront renews its tokens",
  not_yet_valid: "this machine's clock, and JWT_LEEWAY_SECONDS",
  issuer: 'JWT_ISSUER',
  audience: 'JWT_AUDIENCE and JWT_AUDIENCE_CLAIM',
  buyer_claim: 'JWT_BUYER_CLAIM',
  admin_token: 'who still uses an old ADMIN_TOKEN or a revoked key',
};

interface Run {
  count: number;
  endsAtMs: number;
}

/** Logs each refusal at `debug`, and warns of a run of 401s with one reason, which is usually a wrong setting. */
export class RefusalLog {
  private readonly runs = new Map<string, Run>();

  constructor(private readonly log: Log) {}

  note(problem: Problem, request: FastifyRequest): void {
    if (problem.status === 401) this.countUnauthorized(problem, request);
    if (!this.log.showsDebug) return;
    this.log.debug('refused', {
      ...traceOf(request),
      buyerId: buyerIdOf(request),
      saleId: (request.params as { saleId?: string } | null)?.saleId?.slice(0, MAX_LOGGED_LENGTH),
      status: problem.status,
      code: problem.code,
      reason: problem.fields.reason,
      detail: problem.detail.slice(0, MAX_LOGGED_LENGTH),
    });
  }

  /** For what never became a request. */
  noteMalformed({ status, code, detail }: Problem, requestId: string): void {
    this.log.debug('refused', { requestId, status, code, detail });
  }

  private countUnauthorized(problem: Problem, request: FastifyRequest): void {
    const reason = problem === UNKNOWN_ADMIN ? 'admin_token' : (problem.fields.reason as string | undefined);
    if (reason === undefined) return;
    const nowMs = performance.now();
    let run = this.runs.get(reason);
    if (!run || nowMs >= run.endsAtMs) this.runs.set(reason, (run = { count: 0, endsAtMs: nowMs + RUN_MS }));
    if (++run.count !== RUN_LENGTH) return;
    run.endsAtMs = nowMs + RUN_MS;
    this.log.warn('a run of 401s', { ...traceOf(request), reason, check: SUSPECTS[reason] });
  }
}

/** The route's pattern and not the URL, whose query may hold a secret. */
export function traceOf({ id, method, routeOptions }: FastifyRequest): Record<string, unknown> {
  return { requestId: id, method, route: routeOptions.url };
}

/** The shop's server names the buyer in its body. */
function buyerIdOf(request: FastifyRequest): string | undefined {
  if (request.caller?.kind !== 'admin') return request.caller?.buyerId;
  try {
    const { buyerId } = jsonOf(request) as { buyerId?: unknown };
    return typeof buyerId === 'string' ? buyerId.slice(0, MAX_LOGGED_LENGTH) : undefined;
  } catch {
    return undefined;
  }
}
