import type { FastifyReply } from 'fastify';
import type { FieldError as ShownError } from '../../client/results.js';
import { ReplyHead } from '../server/whole-reply.js';

declare module 'fastify' {
  interface FastifyReply {
    refuse(problem: Problem): void;
  }
}

export const PROBLEMS = {
  invalid_request: { status: 400, title: 'Invalid request' },
  unauthorized: { status: 401, title: 'Unauthorized' },
  forbidden: { status: 403, title: 'Forbidden' },
  banned: { status: 403, title: 'Buyer is banned' },
  outside_region: { status: 403, title: "Outside the sale's regions" },
  not_eligible: { status: 403, title: 'Not eligible' },
  pass_required: { status: 403, title: 'Pass required' },
  invalid_ticket: { status: 403, title: 'Invalid ticket' },
  challenge_failed: { status: 403, title: 'Challenge failed' },
  not_found: { status: 404, title: 'Not found' },
  already_exists: { status: 409, title: 'Already exists' },
  not_started: { status: 409, title: 'Sale has not started' },
  paused: { status: 409, title: 'Sale is paused' },
  ended: { status: 409, title: 'Sale has ended' },
  waiting: { status: 409, title: 'Still waiting' },
  ticket_lapsed: { status: 409, title: 'Ticket has lapsed' },
  price_changed: { status: 409, title: 'Price has changed' },
  limit_reached: { status: 409, title: 'Limit reached' },
  sold_out: { status: 409, title: 'Sold out' },
  insufficient_stock: { status: 409, title: 'Not enough stock' },
  invalid_state: { status: 409, title: 'Invalid state' },
  in_checkout: { status: 409, title: 'In another checkout' },
  stale: { status: 412, title: 'Changed meanwhile' },
  too_large: { status: 413, title: 'Request too large' },
  idempotency_conflict: { status: 422, title: 'Idempotency conflict' },
  rate_limited: { status: 429, title: 'Too many requests' },
  internal: { status: 500, title: 'Internal error' },
  unavailable: { status: 503, title: 'Unavailable' },
} as const;

export type ProblemCode = keyof typeof PROBLEMS;

/** The default `code` is `invalid`. */
export type FieldError = Omit<ShownError, 'code'> & { code?: string };

const MAX_FIELD_ERRORS = 100;

/**
 * An RFC 9457 reply, serialized once. It can be thrown, or kept and sent many times.
 * It is no `Error`, because a stack is too costly for the commonest reply.
 */
export class Problem {
  readonly status: number;
  readonly body: string;
  readonly headers: Record<string, string>;
  readonly head: ReplyHead;

  constructor(
    readonly code: ProblemCode,
    readonly detail: string,
    readonly fields: Record<string, unknown> = {},
    private readonly retryAfterSeconds?: number,
  ) {
    const { status, title } = PROBLEMS[code];
    this.status = status;
    this.body = JSON.stringify({ type: `urn:flashsale:problem:${code}`, title, status, detail, code, ...fields });
    this.headers = {
      'content-type': 'application/problem+json; charset=utf-8',
      'cache-control': 'no-store',
      ...(retryAfterSeconds !== undefined && { 'retry-after': String(retryAfterSeconds) }),
      ...(code === 'unauthorized' && { 'www-authenticate': 'Bearer' }),
    };
    this.head = new ReplyHead(status, this.headers);
  }

  static invalid(errors: FieldError[]): Problem {
    const shown = errors.slice(0, MAX_FIELD_ERRORS).map((error) => ({ ...error, code: error.code ?? 'invalid' }));
    const detail = shown.slice(0, 3).map(({ field, message }) => `${field} ${message}`);
    return new Problem('invalid_request', `${detail.join('; ')}.`, { errors: shown });
  }

  static invalidField(field: string, message: string, code?: string, params?: FieldError['params']): Problem {
    return Problem.invalid([{ field, message, code, params }]);
  }

  static notFound(what: string): Problem {
    return new Problem('not_found', `There is no such ${what}.`).coded(`no_${what.replaceAll(' ', '_')}`);
  }

  static unavailable(cause: string): Problem {
    return new Problem('unavailable', `${cause} Send the same request again.`, {}, 1);
  }

  /** Tells it from other problems of its `code`, so that a program can translate it. The dashboard's words are in service-messages.ts. */
  coded(detailCode: string, detailParams?: FieldError['params']): Problem {
    return this.with({ detailCode, detailParams });
  }

  with(fields: Record<string, unknown>): Problem {
    return new Problem(this.code, this.detail, { ...this.fields, ...fields }, this.retryAfterSeconds);
  }

  send(reply: FastifyReply): void {
    reply.refuse(this);
  }
}

export const OVERLOADED = Problem.unavailable('This instance is overloaded.');
