import type { IncomingHttpHeaders } from 'node:http';
import { until } from './until.js';

export interface Reply {
  /** Of the instance that gave it. */
  baseUrl: string;
  method: string;
  /** With its query. */
  path: string;
  status: number;
  headers: IncomingHttpHeaders;
  bytes: Buffer;
  /** Parsed if it is JSON, else the text. */
  body: any;
}

export function describeReply({ method, path, status, bytes }: Reply): string {
  return `${method} ${path.slice(0, 200)} gave ${status} ${bytes.toString('utf8', 0, 1000)}`;
}

/** The body of a reply that must have succeeded. */
export async function bodyOf(pending: Reply | Promise<Reply>): Promise<any> {
  const reply = await pending;
  if (reply.status >= 300) throw new Error(describeReply(reply));
  return reply.body;
}

/** The problem's code, or the status of a success: `'sold_out'`, `201`. */
export function outcomeOf(reply: Reply): string | number {
  return reply.status >= 400 ? reply.body.code : reply.status;
}

/** The fields that a 400 names. */
export async function invalidFields(pending: Reply | Promise<Reply>): Promise<string[]> {
  const reply = await pending;
  if (reply.status !== 400) throw new Error(`Expected a 400, but ${describeReply(reply)}`);
  return [...new Set<string>(reply.body.errors.map((error: any) => error.field))];
}

/** Counts outcomes, such as `{ 201: 1, sold_out: 199 }`. */
export function tally(replies: Reply[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const outcome of replies.map(outcomeOf)) counts[outcome] = (counts[outcome] ?? 0) + 1;
  return counts;
}

/** What a client does with a 503 or a broken connection. */
export function retried(request: () => Promise<Reply>, timeoutMs?: number): Promise<Reply> {
  return until(async () => request().then((reply) => (reply.status === 503 ? null : reply)), timeoutMs);
}
