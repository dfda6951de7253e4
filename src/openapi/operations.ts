import type { OpenAPIObject } from '@nestjs/swagger';
import type { AdminRole } from '../http/caller.js';
import type { ProblemCode } from '../http/problems/problem.js';
import * as schema from '../http/schemas.js';
import { problemResponses } from './problem-schemas.js';

type Scanned = NonNullable<OpenAPIObject['paths'][string]['get']>;
type Parameter = Extract<NonNullable<Scanned['parameters']>[number], { in: string }>;

/** An operation as its route's decorators describe it. */
export interface DeclaredOperation extends Scanned {
  parameters?: Parameter[];
  'x-refusals'?: ProblemCode[];
  'x-retry-key'?: 'optional' | 'required';
  'x-role'?: AdminRole;
}

const header = (description: string): object => ({ description, schema: schema.text });
const REPLAYED = { 'Idempotent-Replayed': header('`true` if this changed nothing, since it had been done already.') };
const LOCATION = { Location: header('The address of what was made.') };
const CACHING = { ETag: header('For `If-None-Match`.'), 'Cache-Control': header('`public, max-age=1`') };
const IF_MATCH: Parameter = {
  name: 'If-Match',
  in: 'header',
  required: false,
  description: "The `ETag` of an admin's read of the sale, or of an import's preview.",
  schema: { type: 'string' },
};

/** By operation id. Every operation with an idempotency key, and every admin's change, may also send `Idempotent-Replayed`. */
const REPLY_HEADERS: Record<string, object> = {
  listSales: CACHING,
  getSale: CACHING,
  getRoom: CACHING,
  getAnySale: { ETag: header("Of the sale's definition and stock totals, for `If-Match`.") },
  importItems: { ETag: header('With `dryRun`: for the `If-Match` of the import itself.') },
  createSale: LOCATION,
  rehearseSale: LOCATION,
  buy: LOCATION,
  buyForBuyer: LOCATION,
  buyCart: LOCATION,
  buyCartForBuyer: LOCATION,
  payInSandbox: REPLAYED,
  enterLine: REPLAYED,
};

/** Adds what follows from a route's token, body, query and path, so that no route has to repeat it. */
export function completeOperation(method: string, path: string, declared: DeclaredOperation): Scanned {
  const { 'x-refusals': refusals = [], 'x-retry-key': retryKey, 'x-role': ownRole, ...operation } = declared;
  const { security = [], parameters = [], operationId = '' } = operation;
  const needs = (scheme: string): boolean => security.some((requirement) => scheme in requirement);
  const role = needs('admin') ? (ownRole ?? (method === 'get' ? 'viewer' : 'operator')) : undefined;
  const inPath = Array.from(path.matchAll(/\{(\w+)\}/g), ([, name]) => pathParameter(name!, parameters));
  const others = [
    ...parameters.filter((parameter) => parameter.in !== 'path'),
    ...retryKeyParameters(retryKey),
    ...(refusals.includes('stale') ? [IF_MATCH] : []),
  ];

  const follows: Partial<Record<ProblemCode, boolean>> = {
    // A route with a token also refuses a query or a body that it does not take.
    invalid_request: security.length > 0 || others.length > 0 || method !== 'get',
    unauthorized: security.length > 0,
    forbidden: role !== undefined && role !== 'monitor',
    not_found: inPath.length > 0,
    too_large: method !== 'get',
    idempotency_conflict: retryKey !== undefined,
    rate_limited: needs('buyer') && method !== 'get',
    unavailable: !['/healthz', '/v1/time', '/openapi.json'].includes(path),
  };
  const codes = new Set([...(Object.keys(follows) as ProblemCode[]).filter((code) => follows[code]), ...refusals]);

  const headers = { ...REPLY_HEADERS[operationId], ...((retryKey || (role && method !== 'get')) && REPLAYED) };
  const successes = Object.entries(operation.responses).map(([status, response]) => [
    status,
    Object.keys(headers).length > 0 ? { headers, ...response } : response,
  ]);
  const notModified = 'Cache-Control' in headers && {
    304: { description: 'As the `If-None-Match` names it.', headers },
  };
  return {
    ...operation,
    description: [operation.description, role && roleNote(role)].filter(Boolean).join('\n\n') || undefined,
    security,
    parameters: [...inPath, ...others],
    responses: { ...Object.fromEntries(successes), ...notModified, ...problemResponses(codes) },
  };
}

/** Routes that Fastify calls directly declare none. */
function pathParameter(name: string, declared: Parameter[]): Parameter {
  const own = declared.find((parameter) => parameter.in === 'path' && parameter.name === name);
  return { ...own, name, in: 'path', required: true, schema: schema.text };
}

function retryKeyParameters(retryKey: DeclaredOperation['x-retry-key']): Parameter[] {
  if (!retryKey) return [];
  const description =
    'A repeat with the same key changes nothing, and gets the first status and the resource as it is now.';
  const keySchema = { type: 'string', minLength: 1, maxLength: 255 };
  return [{ name: 'Idempotency-Key', in: 'header', required: retryKey === 'required', description, schema: keySchema }];
}

function roleNote(role: AdminRole): string {
  return role === 'owner' ? 'Needs `ADMIN_TOKEN`.' : `Needs the \`${role}\` role or a higher one.`;
}
