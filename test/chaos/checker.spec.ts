import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { check } from './checker.js';
import type { FindingKind } from './checks/common.js';
import type { Action, Allowance, Books, Exchange, History, StoredOrder } from './history.js';

const STRICT: Allowance = { mayLoseUnflushed: false, hasTwoPrimaries: false, mayBreakRequests: false };
const LENIENT: Allowance = { mayLoseUnflushed: true, hasTwoPrimaries: true, mayBreakRequests: true };

function exchange(action: Action, intent: string, buyerId: string, rest: Partial<Exchange>): Exchange {
  return { action, intent, buyerId, request: {}, sentAtMs: 0, answeredAtMs: 1, status: 201, body: {}, ...rest };
}

function purchase(buyerId: string, orderId: string, rest: Partial<Exchange> = {}): Exchange {
  const request = { sku: 'A', quantity: 1 };
  return exchange('purchase', `key-of-${buyerId}`, buyerId, { request, body: { id: orderId }, ...rest });
}

/** One that expired unpaid, unless told otherwise. */
function order(id: string, buyerId: string, createdAt: number, rest: Partial<StoredOrder> = {}): StoredOrder {
  const expiresAt = createdAt + 90;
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
    expiredAt: expiresAt + 10,
    cancelledAt: null,
    refundedAt: null,
    cartId: null,
    checkoutAdjustment: null,
    checkoutReference: null,
    backOnSale: false,
    returnedPart: null,
    restockedPart: null,
    ...rest,
  };
}

/** One unit. Alice cancels it, the line gives it to Bob, who lets it expire, and Carol pays for it. Dave is refused. */
function soundRun(): Run {
  return {
    terms: { items: [{ sku: 'A', price: 5, stock: 1 }], limitPerBuyer: 1 },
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
      {
        id: '9',
        orderId: '3',
        reference: 'ref',
        amount: 5,
        adjustment: 0,
        refundedAmount: 0,
        status: 'applied',
        reason: null,
      },
    ],
    entries: [{ buyerId: 'bob', state: 'ordered', orderId: '2' }],
    stock: [{ sku: 'A', total: 1, reserved: 0, sold: 1 }],
    moves: [{ sku: 'A', delta: 1, cause: 'added' }],
  };
}

/**
 * Adds Erin's cart of an adult and a child, who share two seats. She has the code, and pays with shipping.
 * The child's order is then refunded alone, and restocked.
 */
function withRules(run: Run): void {
  Object.assign(run.terms, {
    limitPerBuyer: 2,
    linePerSecond: 1,
    groups: [{ id: 'seats', limitPerBuyer: 2 }],
    access: [{ code: 'CODE' }],
  });
  run.terms.items.push(
    { sku: 'ADULT', price: 10, stock: 2, group: 'seats', startsAt: timeAt(300), endsAt: timeAt(301) },
    { sku: 'CHILD', price: 4, stockOf: 'ADULT', group: 'seats' },
  );
  run.moves.push({ sku: 'ADULT', delta: 2, cause: 'added' });
  const items = ['ADULT', 'CHILD'].map((sku) => ({ sku, quantity: 1 }));
  run.exchanges.push(
    purchase('erin', '10', { request: { items, expectedAmount: 14 } }),
    exchange('adjust', '11', 'erin', { request: { checkoutAdjustment: 3 } }),
    exchange('pay', 'cart', 'erin', { request: { amount: 17 }, body: { id: '12', orderId: '10', reason: null } }),
    exchange('refund', 'part', 'erin', {
      request: { paymentId: '12', refundedAmount: 4, orderIds: ['11'], restock: true },
    }),
  );
  for (const { request } of run.exchanges) request.code = 'CODE';
  const paid = { cartId: '10', status: 'paid', expiredAt: null, paidAt: 310, checkoutAdjustment: 3 };
  run.orders.push(
    order('10', 'erin', 300, { ...paid, sku: 'ADULT' }),
    order('11', 'erin', 300, {
      ...paid,
      sku: 'CHILD',
      retryKey: null,
      status: 'refunded',
      refundedAt: 320,
      backOnSale: true,
    }),
  );
  run.payments.push({
    ...run.payments[0]!,
    id: '12',
    orderId: '10',
    reference: 'cart',
    amount: 17,
    adjustment: 3,
    refundedAmount: 4,
    movements: [{ kind: 'refund', amount: -4 }],
  });
  run.stock.push({ sku: 'ADULT', total: 2, reserved: 0, sold: 1 });
}

const timeAt = (ms: number) => new Date(ms).toISOString();

type Run = Books & Omit<History, 'graceMs' | 'paymentGraceMs'>;
type Spoil = (run: Run) => unknown;

function verdictOn(spoil: Spoil, allowance: Allowance) {
  const run = soundRun();
  spoil(run);
  return check({ ...run, graceMs: 2000, paymentGraceMs: 10 }, run, allowance);
}

const kindsFound = (spoil: Spoil, allowance: Allowance) =>
  verdictOn(spoil, allowance).violations.map(({ kind }) => kind);

describe('the checker', () => {
  it('passes a sound history', () => {
    expect(verdictOn(() => {}, STRICT)).toEqual({ acknowledged: 5, findings: [], violations: [] });
  });

  it.each<[string, Spoil]>([
    ['order', (run) => run.exchanges.push(purchase('erin', '4'))],
    ['cancel', (run) => Object.assign(run.orders[0]!, { status: 'expired', expiresAt: 10, expiredAt: 20 })],
    ['entry', (run) => run.exchanges.push(exchange('enter', 'erin', 'erin', {}))],
    ['withdrawal', (run) => run.exchanges.push(exchange('withdraw', 'bob', 'bob', { body: { state: 'withdrawn' } }))],
  ])('fails on a lost %s, unless Redis had the only copy', (_name, spoil) => {
    expect(kindsFound(spoil, STRICT)).toEqual(['lost']);
    expect(verdictOn(spoil, LENIENT)).toMatchObject({ findings: [{ kind: 'lost' }], violations: [] });
  });

  it('fails on two accounts that got in with one phone', () => {
    const spoil: Spoil = (run) => {
      run.terms.onePer = ['phone'];
      for (const buyerId of ['regular-1', 'regular-5']) {
        run.exchanges.push(exchange('enter', buyerId, buyerId, {}));
        run.entries.push({ buyerId, state: 'lost', orderId: null });
      }
    };

    expect(kindsFound(spoil, LENIENT)).toEqual(['over_limit']);
  });

  it('fails on a winner who is told sold_out, unless there were two primaries', () => {
    const spoil: Spoil = (run) =>
      run.exchanges.push(purchase('carol', '', { sentAtMs: 300, status: 409, body: { code: 'sold_out' } }));

    expect(kindsFound(spoil, STRICT)).toEqual(['winner_refused']);
    expect(kindsFound(spoil, LENIENT)).toEqual([]);
  });

  it('fails on a request that broke off, if instances only stopped in good order', () => {
    const spoil: Spoil = (run) => run.exchanges.push(purchase('erin', '', { status: 'broken' }));

    expect(kindsFound(spoil, STRICT)).toEqual(['broken']);
    expect(kindsFound(spoil, LENIENT)).toEqual([]);
  });

  // Bob's order has its deadline at 110, and expires at 120.
  it.each<[string, Partial<Exchange>, FindingKind[]]>([
    ['fails if it got 503', { status: 503, sentAtMs: -1000, answeredAtMs: -900 }, ['payer_dropped']],
    [
      'fails if it was still waiting for its 503',
      { status: 503, sentAtMs: -3000, answeredAtMs: 900 },
      ['payer_dropped'],
    ],
    ['fails if its 503 was a grace ago', { status: 503, sentAtMs: -2000, answeredAtMs: -1900 }, ['payer_dropped']],
    [
      'fails if it found no instance in time',
      { status: 'broken', sentAtMs: 110, answeredAtMs: 111 },
      ['payer_dropped'],
    ],
    ['passes if it found none after the deadline', { status: 'broken', sentAtMs: 111, answeredAtMs: 112 }, []],
    ['passes if it found none and gave up a grace ago', { status: 'broken', sentAtMs: -2000, answeredAtMs: -1900 }, []],
    ['passes if it came too late', { status: 503, sentAtMs: 130, answeredAtMs: 140 }, []],
    ['passes if it was refused for good', { status: 409, sentAtMs: -1000, answeredAtMs: -900 }, []],
  ])('on an order that expired with a payment under way, %s', (_name, attempt, kinds) => {
    const spoil: Spoil = (run) =>
      run.exchanges.push(exchange('pay', 'of-bob', 'bob', { request: { orderId: '2' }, ...attempt }));

    expect(kindsFound(spoil, LENIENT)).toEqual(kinds);
  });

  it("fails on a provider's payment that was sent in time and waited until the unit was gone, or that is not stored", () => {
    const notify = (sentAtMs: number) =>
      exchange('notify', 'pi', 'bob', {
        request: { orderId: '2', amount: 5 },
        status: 200,
        sentAtMs,
        answeredAtMs: 900,
      });
    const late = (run: Run) => ({
      ...run.payments[0]!,
      id: '8',
      orderId: '2',
      reference: 'pi',
      status: 'refund_due',
      reason: 'late',
    });
    const stored = (sentAtMs: number) => (run: Run) =>
      run.exchanges.push(notify(sentAtMs)) && run.payments.push(late(run));

    expect(kindsFound(stored(100), LENIENT)).toEqual(['payer_dropped']);
    expect(kindsFound(stored(130), LENIENT)).toEqual([]);
    expect(kindsFound((run) => run.exchanges.push(notify(130)), LENIENT)).toEqual(['lost_payment']);
  });

  const poll = (instance: string, sentAtMs: number, front: number) =>
    exchange('poll', instance, '', { sentAtMs, answeredAtMs: sentAtMs + 1, status: 200, body: { front } });
  const visit = (rest: Partial<Exchange>) => [exchange('join', 'vi', 'vi', {}), exchange('exchange', 'vi', 'vi', rest)];

  it.each<[string, Exchange[], FindingKind[]]>([
    [
      'passes a wait and a pass',
      [poll('a', 0, 2), poll('b', 9, 1), poll('b', 2000, 3), ...visit({ request: { place: 2 } })],
      [],
    ],
    ['fails on a front that moves back', [poll('a', 0, 2), poll('a', 9, 1)], ['front_moved_back']],
    ['fails on an instance that stays behind', [poll('a', 0, 2), poll('b', 2000, 1)], ['front_behind']],
    ['fails on a lapsed ticket', visit({ status: 409, body: { code: 'ticket_lapsed' } }), ['lost_place']],
    ['fails on a pass before its turn', [poll('a', 2000, 1), ...visit({ request: { place: 2 } })], ['lost_place']],
  ])('in a room, %s', (_name, exchanges, kinds) => {
    expect(kindsFound((run) => run.exchanges.push(...exchanges), STRICT)).toEqual(kinds);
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
    ['an order bought for the wrong amount', 'books', (run) => (run.payments[0]!.adjustment = 1)],
    ['a payment whose order is unpaid', 'lost_payment', (run) => (run.orders[2]!.status = 'expired')],
    [
      'a lost refund',
      'lost_payment',
      (run) => run.exchanges.push(exchange('refund', '9', 'carol', { request: { paymentId: '9' } })),
    ],
    ['an order for a refused purchase', 'unasked', (run) => run.orders.push(order('4', 'dave', -500))],
    ['an order from the line with no entry', 'unasked', (run) => (run.entries[0]!.orderId = null)],
    ['an entry whose order is missing', 'books', (run) => run.orders.splice(1, 1)],
    ['a counter that its orders do not bear out', 'books', (run) => (run.stock[0]!.sold = 0)],
    ['an order that expired within the payment grace', 'expiry', (run) => (run.orders[1]!.expiredAt = 119)],
    ['a move of stock that was lost', 'books', (run) => run.moves.pop()],
    ['a move of stock that was made twice', 'books', (run) => run.moves.push(run.moves[0]!)],
    ['an order that never expired', 'expiry', (run) => (run.orders[1]!.status = 'pending_payment')],
    ['a 500', 'reply', (run) => run.exchanges.push(purchase('erin', '', { status: 500 }))],
    ['a request that hung', 'reply', (run) => run.exchanges.push(purchase('erin', '', { status: 'silent' }))],
  ])('fails on %s, whatever the fault', (_name, kind, spoil) => {
    expect(kindsFound(spoil, LENIENT)).toContain(kind);
  });

  const checkout = (reference: string, { replaces, status = 200, until = 290 }: Record<string, any> = {}) =>
    exchange('checkout', reference, 'carol', {
      request: { orderId: '3', reference, replaces },
      status,
      body: { id: '3', expiresAt: timeAt(until) },
    });

  it.each<[string, Exchange[], string | null, FindingKind[]]>([
    ['passes one tab that wins', [checkout('a'), checkout('b', { status: 409 })], 'a', []],
    ['passes a replacement', [checkout('a'), checkout('b', { replaces: 'a', status: 503 })], 'b', []],
    ['fails on two tabs that win', [checkout('a'), checkout('b')], 'a', ['doubled', 'lost_payment']],
    ['fails on a lost binding', [checkout('a')], null, ['lost_payment']],
    ['fails on a lost replacement', [checkout('a'), checkout('b', { replaces: 'a' })], 'a', ['lost_payment']],
    ['fails on a lost deadline', [checkout('a', { until: 291 })], 'a', ['lost_payment']],
    ['fails on a binding that was refused', [checkout('a', { status: 409 })], 'a', ['unasked']],
  ])('of checkouts, %s', (_name, exchanges, stored, kinds) => {
    const spoil = (run: Run) => [run.exchanges.push(...exchanges), (run.orders[2]!.checkoutReference = stored)];
    expect(kindsFound(spoil, LENIENT)).toEqual(kinds);
  });

  const underRules = (spoil: Spoil) => (run: Run) => [withRules(run), spoil(run)];
  const child = (run: Run) => run.orders.at(-1)!;
  const cartRequest = (run: Run) => run.exchanges.at(-4)!.request;

  it('passes a sound history of a sale with rules', () => {
    expect(verdictOn(withRules, STRICT).findings).toEqual([]);
  });

  it.each<[string, FindingKind, Spoil]>([
    ['a cart that lacks an order', 'split_cart', (run) => run.orders.pop()],
    ['a cart that lacks its first order', 'split_cart', (run) => run.orders.splice(-2, 1)],
    ['a cart of which one order expired', 'split_cart', (run) => (child(run).expiredAt = 400)],
    ['shared stock that was oversold', 'oversold', (run) => (run.terms.items[1]!.stock = 1)],
    ["a buyer over a group's limit", 'over_limit', (run) => (run.terms.groups![0]!.limitPerBuyer = 1)],
    ['a winner with the wrong code', 'against_rules', (run) => (cartRequest(run).code = 'OTHER')],
    ['an eligible buyer who was refused', 'against_rules', (run) => (run.exchanges[6]!.body.code = 'not_eligible')],
    ["an order before its rule's time", 'against_rules', (run) => (run.terms.access![0]!.startsAt = timeAt(11))],
    ['an order before its slot', 'against_rules', (run) => (run.terms.items[2]!.startsAt = timeAt(301))],
    ['an order after its slot', 'against_rules', (run) => (run.terms.items[1]!.endsAt = timeAt(300))],
    ['an amount that was not expected', 'against_rules', (run) => (cartRequest(run).expectedAmount = 13)],
    ['a line over its pace', 'against_rules', (run) => run.orders.push(order('4', 'fay', -900, { retryKey: null }))],
    ['a lost checkout adjustment', 'lost_payment', (run) => (child(run).checkoutAdjustment = null)],
    ['a lost partial refund', 'lost_payment', (run) => (run.payments[1]!.refundedAmount = 0)],
    ['a refund that the statement lacks', 'books', (run) => (run.payments[1]!.movements = [])],
    ['a dispute that nobody recorded', 'unasked', (run) => (run.payments[1]!.disputeStatus = 'lost')],
    [
      'a lost dispute',
      'lost_payment',
      (run) => run.exchanges.push(exchange('dispute', '12', 'erin', { request: { status: 'open' } })),
    ],
    ['a returned unit that nobody asked for', 'unasked', (run) => (run.orders.at(-2)!.returnedPart = 1)],
    [
      'a lost return of a unit',
      'lost_payment',
      (run) => (run.exchanges.at(-1)!.request.returns = [{ orderId: '10', quantity: 1 }]),
    ],
    [
      'two refunds from the same total',
      'doubled',
      (run) => {
        const first = run.exchanges.at(-1)!;
        first.request.previousRefundedAmount = 0;
        run.exchanges.push({ ...first, intent: 'other' });
      },
    ],
    [
      'a lost application of a payment',
      'lost_payment',
      (run) => {
        run.exchanges.push(exchange('apply', '12', 'erin', {}));
        run.exchanges.find(({ intent }) => intent === 'cart')!.body.reason = 'late';
        Object.assign(run.payments.at(-1)!, { reason: 'late', status: 'refund_due' });
      },
    ],
    ['a lost restock', 'lost_payment', (run) => (child(run).backOnSale = false)],
    ['a partial refund that counted twice', 'unasked', (run) => (run.payments[1]!.refundedAmount = 8)],
    ['a partial refund that took all orders back', 'unasked', (run) => (run.orders.at(-2)!.status = 'refunded')],
  ])('fails on %s, whatever the fault', (_name, kind, spoil) => {
    expect(kindsFound(underRules(spoil), LENIENT)).toContain(kind);
  });

  it('shares no code with the service', () => {
    const checks = readdirSync(join(import.meta.dirname, 'checks')).map((file) => `checks/${file}`);
    const sources = ['checker.ts', 'books.ts', 'history.ts', ...checks].map((file) =>
      readFileSync(join(import.meta.dirname, file)),
    );

    for (const from of sources.join().match(/from '.*'/g)!)
      expect(from).toMatch(/^from '\.\.?\/(history|common|checks\/\w+)\.js'$/);
  });
});
