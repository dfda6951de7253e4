import type { Problem, Refusal, Result } from './results.js';
import { type Reply, type Send, type SendRequest, sendWithin } from './send.js';

export interface ClientOptions {
  /** Where the service is, such as `https://sale.shop.example`. In a page that it serves itself, `''`. */
  baseUrl: string;
  /** A function is asked before each attempt, so it can renew the token. */
  token?: string | (() => string | undefined | Promise<string | undefined>);
  /** Further attempts after a 429, a 503 or no reply. Default 4. */
  retries?: number;
  /** For each attempt. Default 10,000. */
  timeoutMs?: number;
  fetch?: typeof fetch;
  /** Takes the place of `fetch` in a runtime that has none. The inbox's stream cannot use it. */
  send?: Send;
}

export interface CallOptions {
  /** Ends the call, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface KeyedOptions extends CallOptions {
  /** The `Idempotency-Key`. By default, a new one that the call's own retries share. */
  key?: string;
}

export interface Call extends KeyedOptions {
  query?: object;
  body?: unknown;
  headers?: Record<string, string>;
  /** Sent with no token, which spares a browser the preflight and lets a CDN answer. */
  isPublic?: boolean;
  /** A repeat would do the work twice, so an unknown outcome is not retried. */
  once?: boolean;
  /** In place of the default, for work that takes long. */
  timeoutMs?: number;
}

const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 8000;
// Rather than hang for longer than this, a call gives back the refusal.
const MAX_RETRY_AFTER_SECONDS = 30;

/** Sends calls, and sends them again where that is safe and may help. */
export class Transport {
  constructor(private readonly options: ClientOptions) {}

  async call<T>(method: string, path: string, call: Call = {}): Promise<Result<T>> {
    for (let attempt = 0; ; attempt++) {
      const result = await this.attempt<T>(method, path, call);
      if (result.ok) return result;
      const mayRetry = result.problem.code === 'rate_limited' || (isPassing(result) && !call.once);
      const isTooFar = (result.retryAfterSeconds ?? 0) > MAX_RETRY_AFTER_SECONDS;
      if (!mayRetry || isTooFar || attempt >= (this.options.retries ?? 4)) {
        return call.key === undefined ? result : { ...result, key: call.key };
      }
      await pause(backOffMs(attempt, result), call.signal);
    }
  }

  /** The request, ready to be sent. A bad address, header or token throws here, since no retry would mend it. */
  async prepare(method: string, path: string, call: Call): Promise<(signal: AbortSignal) => Promise<Response>> {
    const { fetch: send = fetch } = this.options;
    const request = await this.describe(method, path, call, (pairs) => new URLSearchParams(pairs).toString());
    const pageUrl = (globalThis as { location?: { href: string } }).location?.href;
    const url = new URL(request.url, pageUrl).href;
    const headers = new Headers(request.headers);
    // A CDN may tell the browser to keep a public reply for hours. A header of our own would need a preflight.
    const caching = call.isPublic && ({ cache: 'no-cache' } as const);
    return (signal) => send(url, { method, headers, body: request.body, signal, ...caching });
  }

  private async describe(method: string, path: string, call: Call, toQuery: typeof queryOf): Promise<SendRequest> {
    const { baseUrl, token } = this.options;
    const bearer = call.isPublic ? undefined : typeof token === 'function' ? await token() : token;
    const given = Object.entries(call.query ?? {}).filter(([, value]) => value !== undefined && value !== null);
    const query = toQuery(given.map(([name, value]): [string, string] => [name, String(value)]));
    const body = call.body === undefined ? undefined : JSON.stringify(call.body);
    const headers = { ...call.headers };
    if (bearer !== undefined) headers['authorization'] = `Bearer ${bearer}`;
    if (body !== undefined) headers['content-type'] = 'application/json';
    if (call.key !== undefined) headers['idempotency-key'] = call.key;
    return { method, url: baseUrl.replace(/\/+$/, '') + path + (query && `?${query}`), headers, body };
  }

  private async attempt<T>(method: string, path: string, call: Call): Promise<Result<T>> {
    const { send } = this.options;
    const timeoutMs = this.options.timeoutMs ?? call.timeoutMs ?? 10_000;
    if (send) {
      const request = await this.describe(method, path, call, queryOf);
      // What `fetch` sends for `no-cache`, for a runtime with an HTTP cache of its own.
      if (call.isPublic) request.headers['cache-control'] = 'max-age=0';
      throwIfAborted(call.signal);
      return resultOf<T>(() => sendWithin(send, request, timeoutMs, call.signal), call.signal);
    }
    const start = await this.prepare(method, path, call);
    const deadline = new Deadline(timeoutMs, call.signal);
    try {
      return await resultOf<T>(() => start(deadline.signal), call.signal);
    } finally {
      deadline.clear();
    }
  }
}

function queryOf(pairs: [string, string][]): string {
  return pairs.map((pair) => pair.map(encodeURIComponent).join('=')).join('&');
}

async function resultOf<T>(ask: () => Promise<Reply>, signal?: AbortSignal): Promise<Result<T>> {
  try {
    const reply = await ask();
    if (!reply.ok) return await refusalOf(reply);
    const data = (reply.status === 204 ? undefined : await reply.json()) as T;
    const [replayed, etag] = [reply.headers.get('idempotent-replayed') !== null, reply.headers.get('etag')];
    return { ok: true, status: reply.status, data, replayed, ...(etag !== null && { etag }) };
  } catch (error) {
    throwIfAborted(signal);
    return { ok: false, status: 0, problem: unavailable(`No whole reply came: ${(error as Error).message}`) };
  }
}

/** The signals of a polyfill lack the method of this name. */
function throwIfAborted(signal?: AbortSignal): void {
  if (signal?.aborted) throw signal.reason ?? new Error('aborted');
}

/** A signal that aborts when the time is up, or with the caller's own. */
export class Deadline {
  private readonly controller = new AbortController();
  private readonly abort = (): void => this.controller.abort();
  private timer?: ReturnType<typeof setTimeout>;
  readonly signal: AbortSignal = this.controller.signal;

  constructor(
    private readonly timeoutMs: number,
    private readonly outer?: AbortSignal,
  ) {
    outer?.throwIfAborted();
    outer?.addEventListener('abort', this.abort);
    this.restart();
  }

  restart(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.controller.abort(new Error('timed out')), this.timeoutMs);
  }

  clear(): void {
    clearTimeout(this.timer);
    this.outer?.removeEventListener('abort', this.abort);
  }
}

export async function refusalOf(response: Reply): Promise<Refusal> {
  const { status, headers } = response;
  const text = await response.text();
  const isOurs = headers.get('content-type')?.startsWith('application/problem+json') ?? false;
  const problem = isOurs ? (JSON.parse(text) as Problem) : unavailable(`Something on the way answered ${status}.`);
  const retryAfter = headers.get('retry-after') ?? '';
  const seconds = /^\d+$/.test(retryAfter) ? Number(retryAfter) : (Date.parse(retryAfter) - Date.now()) / 1000;
  return { ok: false, status, problem, ...(seconds >= 0 && { retryAfterSeconds: Math.ceil(seconds) }) };
}

function unavailable(detail: string): Problem {
  return { type: 'urn:flashsale:problem:unavailable', title: 'Unavailable', status: 503, detail, code: 'unavailable' };
}

/** Whether the same request may succeed in a moment. */
export function isPassing({ status }: Refusal): boolean {
  return [0, 408, 429].includes(status) || status > 501;
}

/** Never sooner than `Retry-After`, and spread, so that a refused crowd does not come back as one. */
export function backOffMs(attempt: number, refusal?: Refusal): number {
  const ownMs = Math.min(FIRST_PAUSE_MS * 2 ** attempt, MAX_PAUSE_MS);
  return Math.max(ownMs, (refusal?.retryAfterSeconds ?? 0) * 1000) + Math.random() * ownMs;
}

/** Ends early if the signal aborts. */
export function pause(durationMs: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const end = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, durationMs);
    signal?.addEventListener('abort', end);
  });
}

/** `crypto.randomUUID` is missing on pages that are not served over HTTPS. */
export function newKey(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(16).padStart(8, '0')).join('');
}

/** A template tag that keeps each value within its own segment of the path. */
export function path(parts: TemplateStringsArray, ...values: string[]): string {
  // A URL reads these as steps through the path, however they are escaped.
  if (values.some((value) => /^\.{0,2}$/.test(value))) throw new TypeError('An id cannot be empty, "." or ".."');
  return String.raw(parts, ...values.map(encodeURIComponent));
}
