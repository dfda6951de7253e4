import pLimit from 'p-limit';
import { BuyerClient } from '../../src/client/index.js';
import { Dice } from '../chaos/dice.js';
import { bodyOf, eventually, type Resource, type Shop } from '../support/index.js';
import { Customer, type ExampleStore } from './example-store.js';

const HABITS = ['pays', 'two tabs', 'abandons', 'last moment', 'pays twice', 'too late', 'returns'] as const;
const AT_ONCE = 20;
// Long, so that no order expires by the real clock on a slow machine.
const GRACE_SECONDS = 600;

export interface Winner {
  customer: Customer;
  habit: (typeof HABITS)[number];
  expiresAt: string;
  /** The store's order in their first tab. */
  orderId: string;
  /** The provider's pages that they have open. */
  pages: string[];
}

interface Plan {
  seed: string;
  buyers: number;
  /** Whether the store and an instance are killed along the way. Webhooks fail in either case. */
  kills: boolean;
}

/** A sale at the example store, from its creation to the last return after its close. */
export async function saleNight(shop: Shop, store: ExampleStore, { seed, buyers, kills }: Plan) {
  const dice = new Dice(seed);
  const limit = pLimit(AT_ONCE);
  const each = <T>(all: T[], action: (one: T, index: number) => Promise<unknown>) =>
    Promise.all(all.map((one, index) => limit(() => action(one, index))));
  const restartStore = async () => {
    if (!kills) return;
    await store.kill();
    await store.start();
  };
  store.fateOf = (event, attempt) => {
    if (attempt > 1) return 'arrives';
    if (event.type === 'stock.moved') return 'reply lost';
    return dice.fork(`webhook/${event.data.buyerId}`).pick(['arrives', 'arrives', 'refused', 'reply lost'] as const);
  };

  const sale = await shop.openSale({
    currency: 'USD',
    carts: true,
    limitPerBuyer: 3,
    paymentGraceSeconds: GRACE_SECONDS,
    items: [
      { sku: 'RUNNER', price: 18_000, stock: Math.ceil(buyers * 0.8) },
      { sku: 'SOCKS', price: 3000, stock: buyers },
    ],
  });
  const adjust = (delta: number) => {
    const key = `${sale.id}-by-${delta}`;
    return store.patiently('The stock could not be adjusted', () => bodyOf(shop.adjustStock(sale, delta, { key })));
  };

  // The rush. Each mishap is set off by one buyer's turn, while the others are under way.
  const winners: Winner[] = [];
  const mishaps = new Map<number, () => Promise<unknown>>([
    [Math.floor(buyers * 0.2), async () => kills && shop.instance(0).restart('SIGKILL')],
    [Math.floor(buyers * 0.4), () => adjust(Math.ceil(buyers * 0.1))],
    [Math.floor(buyers * 0.7), restartStore],
  ]);
  await each(Array.from({ length: buyers }), async (_, n) => {
    await mishaps.get(n)?.();
    const winner = await visit(store, sale, `buyer-${n}`, HABITS[n % HABITS.length]!, dice.fork(n));
    if (!winner) return;
    winners.push(winner);
    if (!['abandons', 'last moment', 'too late'].includes(winner.habit)) await payAll(winner);
  });
  await store.untilNotified();
  const who = (habit: Winner['habit']) => winners.filter((winner) => winner.habit === habit);

  // Payments that arrive just after the deadline, and then some that come after the grace, with two units left for them.
  const lastDeadline = new Date(Math.max(...winners.map(({ expiresAt }) => Date.parse(expiresAt)))).toISOString();
  await shop.moveClockTo(lastDeadline, { sale, plusSeconds: 3 });
  await each(who('last moment'), payAll);
  await store.untilNotified();
  await shop.moveClockTo(lastDeadline, { sale, plusSeconds: GRACE_SECONDS + 60 });
  await eventually(async () => expect(await shop.stock(sale)).toMatchObject({ reserved: 0 }));
  const spare = (await shop.stock(sale)).available - 2;
  if (spare > 0) await adjust(-spare);
  await each(who('too late'), payAll);
  await store.untilNotified();

  // Half of the returns come before the close, and half after it. The staff refund half of what is due.
  const sendBack = ({ customer, orderId }: Winner) => {
    const parcel = store.data.parcels.find((parcel) => parcel.orderId === orderId);
    if (!parcel) throw new Error(`${customer.name} paid for ${orderId} in time, and nothing was shipped`);
    return customer.sendBack(orderId, dice.fork(`${customer.name}/return`).between(0, parcel.lines.length - 1), 1);
  };
  const half = Math.ceil(who('returns').length / 2);
  await each(who('returns').slice(0, half), sendBack);
  await store.untilNotified();
  const due = await shop.admin.list(`/v1/admin/payments?saleId=${sale.id}&status=refund_due`);
  const toRefund = new Set(due.filter((_, index) => index % 2 === 0).map(({ reference }) => reference));
  const charges = (await store.charges()).filter(({ id }) => toRefund.has(id));
  await each(charges, (charge) => store.refund(charge));
  await restartStore();

  await bodyOf(shop.control(sale, 'end'));
  await shop.moveClockTo(shop.inSeconds(sale, sale.latePaymentSeconds + 60), { sale });
  await shop.untilSaleIs(sale, 'closed');
  await each(who('returns').slice(half), sendBack);
  await store.untilQuiet(sale);
  return { sale, winners };
}

/** Up to the provider's page. Gives nothing if the sale was sold out. */
async function visit(store: ExampleStore, sale: Resource, name: string, habit: Winner['habit'], dice: Dice) {
  const customer = await new Customer(store, name).signIn();
  const client = new BuyerClient({ baseUrl: store.serviceUrl, token: await customer.token(), retries: 8 });
  const socks = { sku: 'SOCKS', quantity: dice.between(1, 2) };
  const result = dice.chance(0.4)
    ? await client.buyCart(sale.id, { items: [{ sku: 'RUNNER' }, socks] })
    : await client.buy(sale.id, { sku: 'RUNNER' });
  if (!result.ok && result.problem.code === 'sold_out') return undefined;
  if (!result.ok) throw new Error(`${name} could not buy: ${JSON.stringify(result.problem)}`);
  const { id, expiresAt } = result.data;

  if (dice.chance(0.2)) await customer.addToCart(dice.pick(['SOCKS', 'LACES']));
  const tabs = await Promise.all((habit === 'two tabs' ? [id, id] : [id]).map((won) => customer.checkOut(won)));
  if (habit === 'pays twice') tabs.push(tabs[0]!);
  const pages = await Promise.all(tabs.map((orderId) => customer.goToPayment(orderId)));
  return { customer, habit, expiresAt, orderId: tabs[0]!, pages };
}

async function payAll({ customer, pages }: Winner): Promise<void> {
  await Promise.all(pages.map((page) => customer.pay(page)));
}
