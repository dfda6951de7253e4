import { createHmac, randomBytes } from 'node:crypto';

export const ADMIN_TOKEN = 'admin-token-of-the-tests-0123456789';
export const JWT_SECRET = 'jwt-secret-of-the-tests-0123456789';

/** Signs by hand, so that the service's own library is not its only witness. An undefined claim is left out. */
export function signToken(claims: object, secret = JWT_SECRET): string {
  const parts = [
    { alg: 'HS256', typ: 'JWT' },
    { exp: Math.floor(Date.now() / 1000) + 3600, ...claims },
  ];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');
  return `${signed}.${createHmac('sha256', secret).update(signed).digest('base64url')}`;
}

/** A name that no other test has, fit for a sale, a buyer, a key or a reference. */
export function unique(prefix: string): string {
  return `${prefix}-${randomBytes(6).toString('hex')}`;
}
