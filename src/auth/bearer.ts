import type { FastifyRequest } from 'fastify';

export function bearerTokenOf(request: FastifyRequest): string | undefined {
  const header = request.headers.authorization;
  if (header === undefined) return undefined;
  return header.startsWith('Bearer ') || /^bearer /i.test(header) ? header.slice(7).trimStart() : undefined;
}
