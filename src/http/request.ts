import { isUtf8 } from 'node:buffer';
import { createParamDecorator, type ExecutionContext, Param, type Type } from '@nestjs/common';
import { ApiBody, ApiQuery } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { rulesOf } from './validation/dto-rules.js';
import { isName, isSlug, isSnowflake } from './validation/formats.js';
import { MAX_FIELD_VALUES, refuseCostlyJson } from './server/json-bounds.js';
import { Problem } from './problems/problem.js';
import { NO_BYTES } from './server/small-bodies.js';
import { validated } from './validation/validation.js';

// Up to this size, no shape takes long to parse.
const CHEAP_JSON_BYTES = 64 * 1024;
const RETRY_KEY = /^[\x20-\x7e]{1,255}$/;

/** Bodies arrive as bytes, whatever their Content-Type, and are parsed only once the caller is known. */
export function bytesOf(request: FastifyRequest): Buffer {
  return (request.body as Buffer | undefined) ?? NO_BYTES;
}

/** An empty body counts as `{}`. */
export function jsonOf(request: FastifyRequest, maxValues?: number): unknown {
  const bytes = bytesOf(request);
  if (bytes.length === 0) return {};
  if (bytes.length > CHEAP_JSON_BYTES) refuseCostlyJson(bytes, maxValues);
  const text = bytes.toString();
  if (text.includes('\uFFFD') && !isUtf8(bytes)) throw Problem.invalidField('body', 'must be UTF-8', 'utf8');
  try {
    return JSON.parse(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
  } catch {
    throw Problem.invalidField('body', 'must be JSON', 'json');
  }
}

/** The `Idempotency-Key` header. The IETF draft puts it in quotes and most clients do not: both are one key. */
export function retryKeyOf(request: FastifyRequest): string | undefined {
  const header = request.headers['idempotency-key'] as string | undefined;
  if (header === undefined) return undefined;
  const isQuoted = header.length > 1 && header.startsWith('"') && header.endsWith('"');
  const key = isQuoted ? header.slice(1, -1).replace(/\\(["\\])/g, '$1') : header;
  if (RETRY_KEY.test(key)) return key;
  throw Problem.invalidField('Idempotency-Key', 'must be 1 to 255 printable ASCII characters', 'retry_key');
}

export function requestOf(context: ExecutionContext): FastifyRequest {
  return context.switchToHttp().getRequest<FastifyRequest>();
}

const READS = { body: Symbol('reads the body'), query: Symbol('reads the query') };

function parameter(
  part: keyof typeof READS,
  read: (request: FastifyRequest) => unknown,
  docs?: MethodDecorator,
): ParameterDecorator {
  return createParamDecorator(
    (_data, context) => read(requestOf(context)),
    [
      (target, method) => {
        const descriptor = Object.getOwnPropertyDescriptor(target, method!)!;
        Reflect.defineMetadata(READS[part], true, descriptor.value as object);
        docs?.(target, method!, descriptor);
      },
    ],
  )();
}

/** Whether a route's handler declares this part of a request. If not, the part must be empty. */
export function handlerReads(handler: object, part: keyof typeof READS): boolean {
  return Reflect.hasMetadata(READS[part], handler);
}

/** Reads the rules now, so that a faulty DTO stops the boot and not a request. */
function validatorOf(dto: Type<object>): (value: unknown) => object {
  rulesOf(dto);
  return (value) => validated(dto, value);
}

export function JsonBody(dto: Type<object>, { required = true } = {}): ParameterDecorator {
  const validate = validatorOf(dto);
  return parameter('body', (request) => validate(jsonOf(request, MAX_FIELD_VALUES)), ApiBody({ type: dto, required }));
}

/** The body as it was sent. The route documents its own format. */
export function BodyBytes(): ParameterDecorator {
  return parameter('body', bytesOf);
}

/** Public routes let unknown parameters pass, since links and caches add their own. */
export function QueryOf(dto: Type<object>, { only }: { only?: string[] } = {}): ParameterDecorator {
  const validate = validatorOf(dto);
  const read = (request: FastifyRequest): unknown => {
    const query = request.query as Record<string, unknown>;
    return validate(only ? Object.fromEntries(only.map((name) => [name, query[name]])) : query);
  };
  return parameter('query', read, ApiQuery({ type: dto }));
}

function pathParameter(name: string, what: string, isWellFormed: (text: string) => boolean): ParameterDecorator {
  return Param(name, {
    transform(text: string): string {
      if (isWellFormed(text)) return text;
      throw Problem.notFound(what);
    },
  });
}

export function SlugParam(name: string, what: string): ParameterDecorator {
  return pathParameter(name, what, isSlug);
}

export function IdParam(name: string, what: string): ParameterDecorator {
  return pathParameter(name, what, isSnowflake);
}

export function NameParam(name: string, what: string, maxLength: number): ParameterDecorator {
  return pathParameter(name, what, (text) => isName(text, maxLength));
}

export const IfMatch = createParamDecorator((_data, context) => requestOf(context).headers['if-match']);

export function SaleId(): ParameterDecorator {
  return SlugParam('saleId', 'sale');
}
