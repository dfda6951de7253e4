import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { FastifyReply } from 'fastify';

/** Where `vite build web` writes. */
export const BUILT_DIR = join(import.meta.dirname, '../../web');

/** As `html.cspNonce` in web/vite.config.ts. */
const NONCE_PLACEHOLDER = '__CSP_NONCE__';

/** The nonce is for the few style elements that the UI library makes. No script may be inline. */
function contentSecurityPolicy(nonce: string): string {
  return [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self' data:",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; ');
}

export async function sendPage(page: 'admin' | 'shop', reply: FastifyReply): Promise<void> {
  const html = await readFile(join(BUILT_DIR, `${page}.html`), 'utf8');
  const nonce = randomBytes(16).toString('base64');
  await reply
    .headers({
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': contentSecurityPolicy(nonce),
      'cross-origin-opener-policy': 'same-origin',
      'referrer-policy': 'no-referrer',
      'x-content-type-options': 'nosniff',
    })
    .send(html.replaceAll(NONCE_PLACEHOLDER, nonce));
}
