// The way out of a runtime that has no `fetch`. Nothing here needs more than ES2020 and timers.

export interface SendRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
}

export interface SendReply {
  status: number;
  /** Their names may be in any case. */
  headers: Record<string, string | undefined>;
  body: string;
}

/** Resolves whatever the status is, and rejects when no reply came. */
export type Send = (request: SendRequest) => Promise<SendReply>;

/** As much of a `Response` as a call reads. */
export type Reply = Pick<Response, 'ok' | 'status' | 'text' | 'json'> & { headers: Pick<Headers, 'get'> };

/** `send` cannot be stopped, so a reply that comes after the time or the abort is dropped. */
export async function sendWithin(
  send: Send,
  request: SendRequest,
  timeoutMs: number,
  signal?: AbortSignal,
): Promise<Reply> {
  let giveUp!: () => void;
  const givenUp = new Promise<never>((_, reject) => (giveUp = () => reject(new Error('timed out'))));
  const timer = setTimeout(giveUp, timeoutMs);
  signal?.addEventListener('abort', giveUp);
  try {
    return replyOf(await Promise.race([send(request), givenUp]));
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', giveUp);
  }
}

function replyOf({ status, headers, body }: SendReply): Reply {
  if (status !== 204 && typeof body !== 'string') throw new TypeError('`send` must give the body as text');
  const byName = new Map(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
  return {
    ok: status >= 200 && status < 300,
    status,
    headers: { get: (name) => byName.get(name) ?? null },
    text: () => Promise.resolve(body),
    json: () => Promise.resolve<unknown>(JSON.parse(body)),
  };
}
