import { createHash } from 'node:crypto';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { ReplyHead } from './whole-reply.js';

export const JSON_TYPE = 'application/json; charset=utf-8';

// Beyond this, joining a body to its head costs more than a ready-made head saves.
const LONG_BODY_LENGTH = 4096;

const UNCACHED = { 'content-type': JSON_TYPE, 'cache-control': 'no-store' };
const HEADS = { 200: new ReplyHead(200, UNCACHED), 201: new ReplyHead(201, UNCACHED) };

/** For the routes that take the crowd. */
export const CREATED = HEADS[201];

export function markReplayed(reply: FastifyReply, isReplay: boolean): void {
  if (isReplay) void reply.header('idempotent-replayed', 'true');
}

/** For a crowd route. */
export function sendJson(reply: FastifyReply, status: keyof typeof HEADS, value: unknown): void {
  HEADS[status].send(reply, bodyOf(value));
}

function bodyOf(value: unknown): string | Buffer {
  const text = JSON.stringify(value);
  return text.length > LONG_BODY_LENGTH ? Buffer.from(text) : text;
}

/** A public reply that is serialized once, sent to many, and may be kept by a CDN for a second. */
export class CacheableReply {
  private readonly body: string | Buffer;
  private readonly etag: string;
  private readonly headers: Record<string, string>;
  private readonly head: ReplyHead;

  constructor(value: unknown) {
    this.body = bodyOf(value);
    this.etag = `"${createHash('sha1').update(this.body).digest('base64url')}"`;
    this.headers = { etag: this.etag, 'cache-control': 'public, max-age=1' };
    this.head = new ReplyHead(200, { ...this.headers, 'content-type': JSON_TYPE });
  }

  send(request: FastifyRequest, reply: FastifyReply): void {
    const known = request.headers['if-none-match'];
    if (known === '*' || known?.includes(this.etag)) void reply.code(304).headers(this.headers).send();
    else this.head.send(reply, this.body);
  }
}
