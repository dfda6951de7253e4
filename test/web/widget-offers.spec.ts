// Walks the widget's screen through random sales, with no browser. The service itself judges what the screen offers.
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import type { Facts, Kept } from '../../web/widget/screen/facts.js';
import type { Action, Screen } from '../../web/widget/screen/model.js';
import { buttonsOf, screenOf } from '../../web/widget/screen/screen.js';
import { wordsIn } from '../../web/widget/words.js';
import { bodyOf, inSeconds, type Reply, type Resource, unique, useSharedShop } from '../support/index.js';

const WALKS = 24;
const STEPS = 22;
const CODE = 'FANCLUB27';
/** For so long a process may answer from what it last read of a sale. */
const LEASE_MS = 220;

Object.assign(globalThis, { UNUSUAL_DECIMALS: {} });
const words = wordsIn('en');
const shop = useSharedShop();

const oneOf = fc.constantFrom;
const limit = oneOf(null, 1, 2, 3);
const RULES = fc.record({
  kind: oneOf('off', 'waitlist', 'draw', 'room'),
  carts: fc.boolean(),
  showStock: oneOf(true, true, false),
  limitPerBuyer: oneOf(null, 3, 4),
  groupLimit: limit,
  itemLimit: limit,
  maxLapsedOrders: oneOf(null, null, 1, 2),
  access: oneOf('open', 'open', 'code', 'code first'),
  stocks: fc.tuple(fc.nat(3), fc.nat(3), fc.nat(4)),
});
const MOVES = [
  'press',
  'press',
  'press',
  'press',
  'press',
  'choose',
  'choose',
  'rival',
  'settle',
  'settle',
  'time',
  'pause',
  'code',
] as const;
const STEP = fc.record({ move: oneOf(...MOVES), pick: fc.noBias(fc.nat(999)) });

type Rules = typeof RULES extends fc.Arbitrary<infer T> ? T : never;

function openSale({ kind, groupLimit, itemLimit, access, stocks, ...fields }: Rules): Promise<Resource> {
  const size = (variant: string, stock: number) => ({
    sku: variant,
    price: 100,
    stock,
    group: 'shoe',
    metadata: { variant },
  });
  return shop.openSale({
    ...fields,
    startsAt: inSeconds(300),
    endsAt: inSeconds(3000),
    line: kind === 'room' ? 'off' : kind,
    room: kind === 'room' ? { admitPerSecond: 100, passSeconds: 400 } : null,
    access: { open: [], code: [{ code: CODE }], 'code first': [{ code: CODE }, { startsAt: inSeconds(900) }] }[access],
    groups: [{ id: 'shoe', limitPerBuyer: groupLimit }],
    items: [
      size('S', stocks[0]),
      size('M', stocks[1]),
      { sku: 'ADULT', price: 200, stock: stocks[2], limitPerBuyer: itemLimit },
      { sku: 'CHILD', price: 0, stockOf: 'ADULT' },
      { sku: 'SLOT', price: 300, stock: 2, startsAt: inSeconds(600), endsAt: inSeconds(1200) },
    ],
  });
}

/** One buyer, who knows all that the widget can know, and the shop and the rivals around them. */
class Walk {
  private readonly buyer = shop.buyer(unique('buyer'));
  private readonly path: string;
  private readonly kept: Kept = { cart: [], choices: {}, lapsedIds: [] };
  private facts!: Facts;
  private screen!: Screen;

  constructor(
    private readonly sale: Resource,
    private readonly done: string[],
  ) {
    this.path = `/v1/sales/${sale.id}`;
  }

  async look(): Promise<void> {
    const { buyer, kept, path } = this;
    const [sale, entries, access] = await Promise.all([
      bodyOf(buyer.get(path)),
      bodyOf(buyer.get(`${path}/entries`)),
      this.sale.access.length > 0 ? bodyOf(buyer.post(`${path}/access`, { code: kept.code })) : undefined,
    ]);
    const orders = (await bodyOf(buyer.get(`/v1/orders?saleId=${sale.id}`))).data;
    const nowMs = Date.parse(shop.inSeconds(sale, 0));
    const quiet = {
      isPassedOver: false,
      hasGuessedTooOften: false,
      payments: [],
      cancelledByShop: [],
      announcements: [],
    };
    const known = {
      kept,
      isKnown: true,
      orders,
      entry: entries.data[0],
      code: kept.code ?? '',
      access,
      room: { isWaiting: false },
    };
    this.facts = {
      sale,
      nowMs,
      openedAtMs: 0,
      readAtMs: nowMs,
      isSignedOut: false,
      choices: kept.choices!,
      buyer: { ...quiet, ...known },
    };
    this.draw();
  }

  async take({ move, pick }: { move: (typeof MOVES)[number]; pick: number }): Promise<void> {
    const { sale, kept, facts } = this;
    const picked = <T>(all: readonly T[]): T | undefined => all[pick % all.length];
    if (move === 'choose') return this.choose(picked(this.choices()));
    if (move === 'press') return this.press(pick);
    if (move === 'code') kept.code = picked([CODE, CODE, CODE, 'WRONG-CODE']);
    if (move === 'rival')
      await shop.admin.post(`/v1/admin/sales/${sale.id}/orders`, {
        buyerId: unique('rival'),
        sku: picked(sale.items as Resource[])!.sku,
      });
    if (move === 'pause' && pick % 2 === 0) await shop.control(sale, 'pause');
    if (move === 'time') await shop.moveClockTo(shop.inSeconds(sale, 310), { sale });
    if (move !== 'pause' && facts.sale!.status === 'paused') await shop.control(sale, 'resume');
    const unpaid = facts.buyer!.orders.find(({ status }) => status === 'pending_payment');
    if (move === 'settle' && unpaid) await shop.pay({ ...unpaid, amount: unpaid.cartAmount ?? unpaid.amount });
    await sleep(LEASE_MS);
    await this.look();
  }

  private draw(): void {
    const screen = (this.screen = screenOf(this.facts, words));
    expect(JSON.stringify(screen)).not.toMatch(/\{\w+\}|undefined|NaN/);
    if (!screen.dock.panels.some(({ title }) => title === 'It is your turn')) return;
    expect(this.facts.sale).toMatchObject({
      status: 'live',
      items: expect.arrayContaining([expect.objectContaining({ availability: 'available' })]),
    });
  }

  /** Each size, and the most that each stepper allows. */
  private choices(): Action[] {
    return this.screen.shelves.flatMap(({ cards }) =>
      cards.flatMap(({ sizes = [], stepper }) => [
        ...sizes.map(({ action }) => action),
        ...(stepper?.actionFor ? [stepper.actionFor(stepper.max > 9 ? 2 : stepper.max)] : []),
      ]),
    );
  }

  private choose(action?: Action): void {
    const { kept } = this;
    if (action?.kind === 'choose') kept.choices![action.card] = { ...kept.choices![action.card], ...action.choice };
    if (action?.kind === 'put')
      kept.cart = [...kept.cart!.filter(({ sku }) => sku !== action.lines[0]!.sku), ...action.lines].filter(
        ({ quantity }) => quantity > 0,
      );
    this.draw();
  }

  private offers(): Action[] {
    return buttonsOf(this.screen).flatMap(({ action }) =>
      action && action.kind !== 'point' && action.kind !== 'checkout' ? [action] : [],
    );
  }

  private async press(pick: number): Promise<void> {
    const offers = this.offers();
    const action = (pick % 2 === 0 && this.screen.dock.cart?.button.action) || offers[pick % offers.length];
    if (!action || action.kind === 'put' || action.kind === 'point') return this.choose(action);
    // An expiry or the line may have come between. A fault is an offer that is still made, and refused again.
    for (let tries = 1; ; tries++) {
      const { status, body } = await this.send(action);
      await sleep(LEASE_MS);
      await this.look();
      if (status < 300) return void this.done.push(action.kind);
      // A sale that hides its stock does not tell the widget either.
      if (body.code === 'insufficient_stock' && !this.sale.showStock) return;
      if (!this.offers().some((other) => JSON.stringify(other) === JSON.stringify(action))) return;
      if (tries === 5)
        throw new Error(`${JSON.stringify(action)} got ${JSON.stringify(body)} in ${JSON.stringify(this.facts)}`);
    }
  }

  private async send(action: Action): Promise<Reply> {
    const { buyer, kept, path, sale } = this;
    const shown = { code: kept.code, pass: kept.pass?.pass };
    if (action.kind === 'enter') return buyer.post(`${path}/entry`, { ...shown, ...action.line });
    if (action.kind === 'leave') return buyer.delete(`${path}/entry`);
    if (action.kind === 'cancel') {
      kept.lapsedIds!.push(action.orderId);
      return buyer.post(`/v1/orders/${action.orderId}/cancel`);
    }
    if (action.kind === 'buy') {
      const wanted = sale.carts ? { items: action.lines } : action.lines[0];
      const reply = await buyer.post(`${path}/${sale.carts ? 'carts' : 'orders'}`, {
        ...shown,
        ...wanted,
        expectedAmount: action.amount,
      });
      if (reply.status === 201) kept.cart = [];
      return reply;
    }
    const joined = await buyer.post(`${path}/room/tickets`, { code: kept.code });
    const isAdmitting = joined.status < 300 && (await bodyOf(buyer.get(`${path}/room`))).state === 'admitting';
    for (let tries = 0; isAdmitting && tries < 8; tries++) {
      const reply = await buyer.post(`${path}/room/passes`, { ticket: joined.body.ticket });
      if (reply.status < 300) kept.pass = reply.body;
      if (reply.body.code !== 'waiting') break;
      await sleep(LEASE_MS);
    }
    return joined;
  }
}

it('finds no state in which the widget offers what the service refuses', async () => {
  const walks = fc.sample(fc.tuple(RULES, fc.array(STEP, { minLength: STEPS, maxLength: STEPS })), {
    seed: 27,
    numRuns: WALKS,
    unbiased: true,
  });
  const done: string[] = [];

  await Promise.all(
    walks.map(async ([rules, steps]) => {
      const walk = new Walk(await openSale(rules), done);
      await walk.look();
      // Each walk gets past its start and to a code, however the dice fall.
      for (const [at, step] of steps.entries())
        await walk.take(at === 1 ? { move: 'code', pick: step.pick } : at === 4 ? { move: 'time', pick: 0 } : step);
    }),
  );

  expect([...new Set(done)].sort()).toEqual(['buy', 'cancel', 'enter', 'join', 'leave']);
  expect(done.length).toBeGreaterThan(2 * WALKS);
});
