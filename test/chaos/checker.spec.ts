import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { check, type FindingKind } from './checker.js';
import type { Action, Allowance, Books, Exchange, History, StoredOrder } from './history.js';

const STRICT: Allowance = { mayLoseUnflushed: false, hasTwoPrimaries: false };
const LENIENT: Allowance = { mayLoseUnflushed: true, hasTwoPrimaries: true };

function exchange(action: Action, intent: string, buyerId: string, rest: Partial<Exchange>): Exchange {
  return { action, intent, buyerId, request: {}, sentAtMs: 0, answeredAtMs: 1, status: 201, body: {}, ...rest };
}

function purchase(buyerId: string, orderId: string, rest: Partial<Exchange> = {}): Exchange {
  const request = { sku: 'A', quantity: 1 };
  return exchange('purchase', `key-of-${buyerId}`, buyerId, { request, body: { id: orderId }, ...rest });
}

/** One that expired unpaid, unless told otherwise. */
function order(id: string, buyerId: string, createdAt: number, rest: Partial<StoredOrder> = {}): StoredOrder {
  const expiresAt = createdAt + 100;
  return {
    id,
    buyerId,
    sku: 'A',
    quantity: 1,
    status: 'expired',
    retryKey: `key-of-${buyerId}`,
    createdAt,
    expiresAt,
    paidAt: null,
    expiredAt: expiresAt,
    cancelledAt: null,
    refundedAt: null,
    ...rest,
  };
}

/** One unit. Alice cancels it, the line gives it to Bob, who lets it expire, and Carol pays for it. Dave is refused. */
function soundRun(): Run {
  return {
    exchanges: [
      purchase('alice', '1'),
      exchange('enter', 'bob', 'bob', {}),
      exchange('cancel', '1', 'alice', { status: 200, body: { status: 'cancelled' } }),
      purchase('carol', '3', { status: 503 }),
      purchase('carol', '3'),
      exchange('pay', 'ref', 'carol', { request: { amount: 5 }, body: { id: '9', orderId: '3', reason: null } }),
      purchase('dave', '', { status: 409, body: { code: 'sold_out' } }),
    ],
    orders: [
      order('1', 'alice', 10, { status: 'cancelled', expiredAt: null, cancelledAt: 20 }),
      order('2', 'bob', 20, { retryKey: null }),
      order('3', 'carol', 200, { status: 'paid', expiredAt: null, paidAt: 210 }),
    ],
    payments: [
      { id: '9', orderId: '3', reference: 'ref', amount: 5, status: 'applied', reason: null, restocked: false },
    ],
    entries: [{ buyerId: 'bob', state: 'ordered', orderId: '2' }],
    stock: [{ sku: 'A', total: 1, reserved: 0, sold: 1 }],
  };
}

type Run = Books & Pick<History, 'exchanges'>;
type Spoil = (run: Run) => unknown;

function verdictOn(spoil: Spoil, allowance: Allowance) {
  const run = soundRun();
  spoil(run);
  return check({ stock: { A: 1 }, limitPerBuyer: 1, exchanges: run.exchanges }, run, allowance);
}

const kindsFound = (spoil: Spoil, allowance: Allowance) =>
  verdictOn(spoil, allowance).violations.map(({ kind }) => kind);

describe('the checker', () => {
  it('passes a sound history', () => {
    expect(verdictOn(() => {}, STRICT)).toEqual({ acknowledged: 5, findings: [], violations: [] });
  });

  it.each<[string, Spoil]>([
    ['order', (run) => run.exchanges.push(purchase('erin', '4'))],
    ['cancel', (run) => Object.assign(run.orders[0]!, { status: 'expired', expiresAt: 20, expiredAt: 20 })],
    ['entry', (run) => run.exchanges.push(exchange('enter', 'erin', 'erin', {}))],
    ['withdrawal', (run) => run.exchanges.push(exchange('withdraw', 'bob', 'bob', { body: { state: 'withdrawn' } }))],
  ])('fails on a lost %s, unless Redis had the only copy', (_name, spoil) => {
    expect(kindsFound(spoil, STRICT)).toEqual(['lost']);
    expect(verdictOn(spoil, LENIENT)).toMatchObject({ findings: [{ kind: 'lost' }], violations: [] });
  });

  it('fails on a winner who is told sold_out, unless there were two primaries', () => {
    const spoil: Spoil = (run) =>
      run.exchanges.push(purchase('carol', '', { sentAtMs: 300, status: 409, body: { code: 'sold_out' } }));

    expect(kindsFound(spoil, STRICT)).toEqual(['winner_refused']);
    expect(kindsFound(spoil, LENIENT)).toEqual([]);
  });

  const buy = (run: Run, stored: StoredOrder) => {
    run.orders.push(stored);
    run.exchanges.push(purchase(stored.buyerId, stored.id, { intent: stored.retryKey! }));
  };

  it.each<[string, FindingKind, Spoil]>([
    ['a purchase stored twice', 'doubled', (run) => run.orders.push(order('4', 'alice', -500))],
    ['one id for two purchases', 'doubled', (run) => run.exchanges.push(purchase('erin', '1'))],
    ['two orders for one entry', 'doubled', (run) => run.orders.push(order('4', 'bob', -500, { retryKey: null }))],
    ['a payment stored twice', 'doubled', (run) => run.payments.push({ ...run.payments[0]!, id: '8' })],
    ['a unit sold after the last', 'oversold', (run) => buy(run, order('4', 'erin', 300))],
    ['a unit that was oversold only for a while', 'oversold', (run) => buy(run, order('4', 'erin', 50))],
    ['a late payment that takes a sold unit', 'oversold', (run) => Object.assign(run.orders[1]!, { paidAt: 400 })],
    ['a buyer over the limit', 'over_limit', (run) => buy(run, order('4', 'carol', 300, { retryKey: 'other' }))],
    ['a lost payment', 'lost_payment', (run) => run.payments.pop()],
    ['a payment whose order is unpaid', 'lost_payment', (run) => (run.orders[2]!.status = 'expired')],
    ['a lost refund', 'lost_payment', (run) => run.exchanges.push(exchange('refund', '9', 'carol', {}))],
    ['an order for a refused purchase', 'unasked', (run) => run.orders.push(order('4', 'dave', -500))],
    ['an order from the line with no entry', 'unasked', (run) => (run.entries[0]!.orderId = null)],
    ['an entry whose order is missing', 'books', (run) => run.orders.splice(1, 1)],
    ['a counter that its orders do not bear out', 'books', (run) => (run.stock[0]!.sold = 0)],
    ['an order that expired early', 'expiry', (run) => (run.orders[1]!.expiredAt = 119)],
    ['an order that never expired', 'expiry', (run) => (run.orders[1]!.status = 'pending_payment')],
    ['a 500', 'reply', (run) => run.exchanges.push(purchase('erin', '', { status: 500 }))],
    ['a request that hung', 'reply', (run) => run.exchanges.push(purchase('erin', '', { status: 'silent' }))],
  ])('fails on %s, whatever the fault', (_name, kind, spoil) => {
    expect(kindsFound(spoil, LENIENT)).toContain(kind);
  });

  it('shares no code with the service', () => {
    const sources = ['checker', 'books', 'history'].map((name) =>
      readFileSync(join(import.meta.dirname, `${name}.ts`)),
    );

    expect(new Set(sources.join().match(/from '.*'/g))).toEqual(new Set(["from './history.js'"]));
  });
});
