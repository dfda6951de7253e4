import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import type { FieldError } from '../../shared/field-errors.js';
import type { ProblemDetail } from '../../shared/service-messages.js';
import { setToken, storedToken } from './session.js';
import type { Page } from './types.js';

// A reading that hangs must show as failed, not as a sale that stands still.
const POLL_TIMEOUT_MS = 10_000;

type Problem = ProblemDetail & { errors?: FieldError[] };

/** The service's refusal, or `unreachable` when no answer of the service's came. */
export class Refusal extends Error {
  readonly errors: FieldError[];
  /** Of a `stale` edit: what had changed meanwhile, one line for each. */
  changes: string[] = [];

  constructor(
    readonly code: string,
    readonly problem: Partial<Problem> = {},
    readonly requestId: string | null = null,
  ) {
    super(problem.detail);
    this.errors = problem.errors ?? [];
  }
}

export function isNotFound(error: Error | null): boolean {
  return error instanceof Refusal && error.code === 'not_found';
}

interface Options {
  /** A file is sent as it is, and anything else as JSON. */
  body?: unknown;
  retryKey?: string;
  ifMatch?: string;
  token?: string;
  signal?: AbortSignal;
}

/** A path whose values stay one segment each: path`/sales/${id}`. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

/** Empty values are left out. */
export function withQuery(url: string, query: Record<string, string | null | undefined>): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => Boolean(entry[1]));
  return given.length === 0 ? url : `${url}${url.includes('?') ? '&' : '?'}${new URLSearchParams(given).toString()}`;
}

async function respond(
  method: string,
  url: string,
  { body, retryKey, ifMatch, token, signal }: Options,
): Promise<Response> {
  const sentToken = token ?? storedToken();
  const response = await fetch(url, {
    method,
    signal,
    headers: {
      authorization: `Bearer ${sentToken}`,
      ...(body !== undefined && {
        'content-type': body instanceof Blob ? 'application/octet-stream' : 'application/json',
      }),
      ...(retryKey && { 'idempotency-key': retryKey }),
      ...(ifMatch && { 'if-match': ifMatch }),
    },
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Refusal('unreachable');
  });
  if (response.ok) return response;
  if (response.status === 401 && sentToken === storedToken()) setToken(null);
  const problem = (await response.json().catch(() => ({}))) as Partial<Problem>;
  throw new Refusal(problem.code ?? 'unreachable', problem, response.headers.get('x-request-id'));
}

const replays = new WeakSet<object>();

/** Whether the service said, with this reply of `request`, that it changed nothing. */
export function isReplay(reply: unknown): boolean {
  return replays.has(reply as object);
}

/** `url` is below /v1/admin. A reply's `ETag` becomes its `etag`. */
export async function request<T = unknown>(method: string, url: string, options: Options = {}): Promise<T> {
  const response = await respond(method, `/v1/admin${url}`, options);
  const reply = (response.status === 204 ? {} : await response.json()) as object;
  if (response.headers.get('idempotent-replayed') === 'true') replays.add(reply);
  const etag = response.headers.get('etag');
  return (etag ? Object.assign(reply, { etag }) : reply) as T;
}

/** Every page of a list. */
export async function readAll<Row>(url: string, cursor?: string): Promise<Row[]> {
  const { data, nextCursor } = await request<Page<Row>>('GET', withQuery(url, { limit: '1000', cursor }));
  return nextCursor ? [...data, ...(await readAll<Row>(url, nextCursor))] : data;
}

/** `url` is below /v1. */
export async function readPublic<T>(url: string): Promise<T> {
  return (await (await respond('GET', `/v1${url}`, {})).json()) as T;
}

/** A plain link cannot carry the token, so the file is fetched and then saved. */
export async function download(url: string, fileName: string): Promise<void> {
  const href = URL.createObjectURL(await (await respond('GET', `/v1/admin${url}`, {})).blob());
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Reads again every `everyMs` if that is given, but never in a hidden tab. What has been deleted is not kept. */
export function useRead<T>(url: string, everyMs?: number): UseQueryResult<T> {
  const query = useQuery({
    queryKey: [url],
    queryFn: () => request<T>('GET', url, { signal: everyMs ? AbortSignal.timeout(POLL_TIMEOUT_MS) : undefined }),
    refetchInterval: everyMs,
    staleTime: 1000,
  });
  return isNotFound(query.error) ? ({ ...query, data: undefined } as UseQueryResult<T>) : query;
}
