import { randomUUID } from 'node:crypto';
import { SKU } from '../support/admin.js';
import type { Buyer } from '../support/buyers.js';

export interface PreparedRequest {
  bytes: string;
  /** Text that the body of its reply must hold. */
  mark: string;
}

/** A POST that each time comes from a new buyer, with a new retry key. */
export interface FromNewBuyers {
  path: string;
  body: object;
}

interface Parts {
  token?: string;
  headers?: Record<string, string>;
  /** Text is sent as it is. */
  body?: object | string;
  mark?: string;
}

export function request(
  method: string,
  path: string,
  { token, headers, body, mark = '' }: Parts = {},
): PreparedRequest {
  const json = typeof body === 'object' ? JSON.stringify(body) : body;
  const lines = Object.entries({
    Host: 'bench',
    ...(token && { Authorization: `Bearer ${token}` }),
    ...headers,
    ...(json && { 'Content-Type': 'application/json', 'Content-Length': Buffer.byteLength(json) }),
  }).map(([name, value]) => `${name}: ${value}\r\n`);
  return { bytes: `${method} ${path} HTTP/1.1\r\n${lines.join('')}\r\n${json ?? ''}`, mark };
}

export function purchases(saleId: string, fields: object = {}): FromNewBuyers {
  return { path: `/v1/sales/${saleId}/orders`, body: { sku: SKU, quantity: 1, ...fields } };
}

/** One purchase for each of these buyers, with a new retry key. */
export function purchasesBy(buyers: Buyer[], saleId: string): PreparedRequest[] {
  const { path, body } = purchases(saleId);
  return buyers.map(({ token }) =>
    request('POST', path, { token, headers: { 'Idempotency-Key': randomUUID() }, body }),
  );
}
