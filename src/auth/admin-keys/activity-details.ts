import type { FastifyRequest } from 'fastify';
import { isPlainObject } from '../../http/validation/formats.js';
import { jsonOf } from '../../http/request.js';

export type Details = Record<string, unknown>;

const MAX_TEXT_LENGTH = 200;
const MAX_FIELD_LENGTH = 600;
const MAX_FIELDS = 20;
const SECRET_NAME = /secret|token|password/i;

// A refund's request names neither its order nor, by default, its amount. A payment's does not say what became of it.
const FIELDS_OF_REPLY: Partial<Record<string, string[]>> = {
  recordRefund: ['orderId', 'amount', 'refundedAmount', 'currency'],
  applyPayment: ['orderId', 'amount', 'adjustment', 'currency'],
  recordDispute: ['orderId', 'currency'],
  recordPayment: ['reason'],
};

const notes = new WeakMap<FastifyRequest, Details | 'unchanged'>();

/** For a route whose body does not say what it changed. */
export function noteActivity(request: FastifyRequest, details: Details | 'unchanged'): void {
  notes.set(request, details);
}

const nameless = new WeakSet<FastifyRequest>();

/** For a route that removes a name for good. Its entry has the route's pattern as its path, and names nothing. */
export function noteNameless(request: FastifyRequest): void {
  nameless.add(request);
}

export function isNameless(request: FastifyRequest): boolean {
  return nameless.has(request);
}

/** What the log keeps of a request: its fields and some of its reply's, cut short and without secrets. */
export function detailsOf(action: string, request: FastifyRequest, reply: unknown): Details | 'unchanged' {
  const answered = Object.entries(isPlainObject(reply) ? reply : {}).filter(
    ([name, value]) => value !== null && FIELDS_OF_REPLY[action]?.includes(name),
  );
  const given = notes.get(request) ?? Object.assign(fieldsOf(request), Object.fromEntries(answered));
  if (given === 'unchanged') return given;
  const fields = Object.entries(given).filter(([name]) => !SECRET_NAME.test(name));
  return Object.fromEntries(fields.slice(0, MAX_FIELDS).map(([name, value]) => [cut(name), summaryOf(name, value)]));
}

function fieldsOf(request: FastifyRequest): Details {
  try {
    const body = jsonOf(request);
    if (!isPlainObject(body)) return {};
    const { room, ...others } = body;
    if (!isPlainObject(room)) return body;
    return { ...others, ...Object.fromEntries(Object.entries(room).map(([name, value]) => [`room.${name}`, value])) };
  } catch {
    return {};
  }
}

function summaryOf(name: string, value: unknown): unknown {
  // A webhook's path and query often hold its password.
  if (name === 'url') return typeof value === 'string' && URL.canParse(value) ? cut(new URL(value).origin) : null;
  if (typeof value === 'string') return cut(value);
  if (typeof value !== 'object' || value === null) return value;
  // Of the shop's own objects, such as metadata, only the names are kept.
  const list = Array.isArray(value) ? value : Object.keys(value);
  const isShort = list.every((entry) => typeof entry === 'string') && JSON.stringify(list).length <= MAX_FIELD_LENGTH;
  return isShort ? list : { count: list.length };
}

function cut(text: string): string {
  return text.length > MAX_TEXT_LENGTH ? `${text.slice(0, MAX_TEXT_LENGTH).toWellFormed()}…` : text;
}
