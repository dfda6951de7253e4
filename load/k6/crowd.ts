// What every k6 script shares: the plan that `runK6` wrote, and requests whose replies go back to it.
import { SharedArray } from 'k6/data';
import http from 'k6/http';

export interface Buyer {
  id: string;
  token: string;
  ticket?: string;
}

interface Plan {
  urls: string[];
  saleId: string;
  sku: string;
  adminToken: string;
}

export interface Body {
  id?: string;
  code?: string;
  status?: string | number;
  amount?: number;
  currency?: string;
  ticket?: string;
  pass?: string;
  expiresAt?: string;
  /** Of a cart. */
  orders?: Body[];
}

declare const console: { log: (line: string) => void };

export const plan = JSON.parse(__ENV.PLAN ?? '') as Plan;

// Shared, since a copy for each of 9,000 virtual users would not fit in memory.
const buyers = new SharedArray('buyers', () => JSON.parse(open(__ENV.BUYERS_FILE ?? '')) as Buyer[]);

export const buyerCount = buyers.length;

/** Each virtual user is one buyer, with connections of its own. */
export function currentBuyer(): Buyer {
  const buyer = buyers[__VU - 1];
  if (!buyer) throw new Error(`No buyer for virtual user ${__VU}`);
  return buyer;
}

/** Posts to this buyer's instance, and logs one line of JSON for the checks. Gives the body of a 2xx. */
export function post(step: string, path: string, body: object, token = currentBuyer().token): Body | undefined {
  const buyerId = currentBuyer().id;
  const reply = http.post(`${plan.urls[__VU % plan.urls.length]}${path}`, JSON.stringify(body), {
    // The scenarios judge the books, and a small machine that also runs k6 can pass the default 60 s.
    timeout: '180s',
    headers: {
      Authorization: `Bearer ${token}`,
      'Content-Type': 'application/json',
      'Idempotency-Key': `${step}-${buyerId}`,
    },
  });
  const isJson = reply.headers['Content-Type']?.includes('json');
  const parsed = (isJson ? reply.json() : {}) as Body;
  const isSuccess = reply.status >= 200 && reply.status < 300;
  const outcome = isSuccess ? (parsed.orders?.[0] ?? parsed).status : (parsed.code ?? reply.error);
  const orderIds = parsed.orders?.map(({ id }) => id);
  console.log(
    JSON.stringify({
      step,
      buyerId,
      status: reply.status,
      outcome,
      id: parsed.id,
      orderIds,
      ticket: parsed.ticket,
      expiresAt: parsed.expiresAt,
      ms: reply.timings.duration,
    }),
  );
  return isSuccess ? parsed : undefined;
}

export function buy(): Body | undefined {
  return post('buy', `/v1/sales/${plan.saleId}/orders`, { sku: plan.sku });
}
