import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { releaseUrls } from './release.js';
import { describeReply, type Reply } from './reply.js';

const STATUS_OF_CODE: Record<string, number> = {
  invalid_request: 400,
  unauthorized: 401,
  forbidden: 403,
  banned: 403,
  outside_region: 403,
  not_eligible: 403,
  pass_required: 403,
  invalid_ticket: 403,
  challenge_failed: 403,
  not_found: 404,
  waiting: 409,
  ticket_lapsed: 409,
  already_exists: 409,
  not_started: 409,
  paused: 409,
  ended: 409,
  price_changed: 409,
  limit_reached: 409,
  sold_out: 409,
  insufficient_stock: 409,
  invalid_state: 409,
  in_checkout: 409,
  stale: 412,
  too_large: 413,
  idempotency_conflict: 422,
  rate_limited: 429,
  unavailable: 503,
};

const PUBLIC_SALE_ROUTE = /^\/v1\/sales(\/[^/?]+(\/room)?)?(\?|$)/;

/** The default export of each file in `reply-checks`. It throws to fail the test that got the reply. */
export type ReplyCheck = (reply: Reply) => void | Promise<void>;

const CHECKS_DIR = join(import.meta.dirname, 'reply-checks');
let furtherChecks: Promise<ReplyCheck[]> | undefined;

/** Every reply that a test receives passes through here, so each test also checks the API as a whole. */
export async function checkConformance(reply: Reply): Promise<void> {
  // That is how an older release fails once an upgrade has shut it out.
  if (reply.status === 500 && releaseUrls.has(reply.baseUrl)) return;
  checkConventions(reply);
  for (const check of await (furtherChecks ??= loadChecks())) await check(reply);
}

function loadChecks(): Promise<ReplyCheck[]> {
  const files = existsSync(CHECKS_DIR) ? readdirSync(CHECKS_DIR).filter((file) => file.endsWith('.ts')) : [];
  return Promise.all(files.map(async (file) => (await import(join(CHECKS_DIR, file))).default));
}

function checkConventions(reply: Reply): void {
  const must = (holds: boolean, rule: string) => {
    if (!holds) throw new Error(`Expected ${rule}, but ${describeReply(reply)} ${JSON.stringify(reply.headers)}`);
  };
  const { method, path, status, headers, body } = reply;

  must(status < 500 || status === 503, 'no server error');
  if (!path.startsWith('/v1/') || method === 'OPTIONS' || method === 'HEAD') return;

  if (PUBLIC_SALE_ROUTE.test(path) && status < 400) {
    must(headers['cache-control'] === 'public, max-age=1' && 'etag' in headers, 'an ETag and a second of caching');
  } else {
    must(headers['cache-control'] === 'no-store', 'Cache-Control: no-store');
  }
  if (status < 400) return;

  must(headers['content-type']?.split(';')[0] === 'application/problem+json', 'application/problem+json');
  must([body.type, body.title, body.detail].every(isText), 'a type, a title and a detail');
  must(body.status === status && STATUS_OF_CODE[body.code] === status, 'a known code with its status');
  if (['not_started', 'waiting', 'rate_limited', 'unavailable'].includes(body.code)) {
    must(/^[1-9]\d*$/.test(headers['retry-after'] ?? ''), 'Retry-After in whole seconds');
  }
  if (body.code === 'invalid_request') {
    const named = (error: any) => isText(error.field) && isText(error.message);
    must(body.errors?.length > 0 && body.errors.every(named), 'errors, each with a field and a message');
  }
}

function isText(value: unknown): boolean {
  return typeof value === 'string' && value !== '';
}
