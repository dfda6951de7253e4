import type { Readable } from 'node:stream';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { Problem } from '../problems/problem.js';

// No more than a request's headers may take, which any connection can make us hold.
const SMALL_BODY_BYTES = 16 * 1024;
const MAX_HELD_BYTES = 64 * 1024 * 1024;
// Each chunk is an object of its own, so a body sent byte by byte takes far more than its length.
const CHUNK_OVERHEAD_BYTES = 256;

const CROWDED_OUT = Problem.unavailable('Too many large bodies are being sent at once.');

export function mayHaveLargeBody({ headers }: FastifyRequest): boolean {
  return Number(headers['content-length']) > SMALL_BODY_BYTES || headers['transfer-encoding'] !== undefined;
}

/** Bounds the memory of bodies that are still arriving. The oldest makes room, so stalled ones cannot keep others out. */
export class Uploads {
  private readonly bytesByReply = new Map<FastifyReply, number>();
  private heldBytes = 0;

  /** Call it in the turn in which the reading starts. */
  watch(body: Readable, reply: FastifyReply): void {
    body.on('data', ({ length }: Buffer) => this.hold(reply, length + CHUNK_OVERHEAD_BYTES));
    body.once('end', () => this.release(reply));
    reply.raw.once('close', () => this.release(reply));
  }

  private hold(reply: FastifyReply, bytes: number): void {
    if (reply.raw.headersSent || reply.raw.destroyed) return;
    this.bytesByReply.set(reply, (this.bytesByReply.get(reply) ?? 0) + bytes);
    this.heldBytes += bytes;
    for (const oldest of this.bytesByReply.keys()) {
      if (this.heldBytes <= MAX_HELD_BYTES) return;
      this.release(oldest);
      if (oldest.raw.headersSent) continue;
      // Only the end of its connection frees what it has sent.
      oldest.raw.once('finish', () => oldest.request.raw.socket.destroy());
      CROWDED_OUT.send(oldest.header('connection', 'close'));
    }
  }

  private release(reply: FastifyReply): void {
    this.heldBytes -= this.bytesByReply.get(reply) ?? 0;
    this.bytesByReply.delete(reply);
  }
}
