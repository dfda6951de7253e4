import { ofDefaultTypes } from '../support/events.js';
import {
  bodyOf,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Reply,
  type Resource,
  times,
  untilTime,
  useShop,
} from '../support/index.js';

const shop = useShop({ instances: [{ role: 'api' }, { role: 'worker' }, { role: 'worker' }] });

/** On a busy machine a flush can outlast its timeout. The 503 then asks for the same request again. */
async function resending(send: () => Promise<Reply>) {
  for (let attempt = 1; ; attempt++) {
    const reply = await send();
    if (reply.status !== 503 || attempt === 10) return bodyOf(reply);
    await untilTime(inSeconds(Number(reply.headers['retry-after'])));
  }
}

const readFeed = (query: string) => resending(() => shop.admin.get(`/v1/admin/events?${query}`));

/** Reads on until a page that was asked for after `writing` had ended is empty. */
async function follow(filters: string, writing: Promise<unknown>) {
  let isWriting = true;
  const stop = () => (isWriting = false);
  writing.then(stop, stop);
  const events: any[] = [];
  let pagesMeanwhile = 0;
  for (let cursor = ''; ;) {
    const wasWriting = isWriting;
    const page = await readFeed(filters + (cursor && `&cursor=${cursor}`));
    if (page.data.length === 0 && !wasWriting) return { events, pagesMeanwhile };
    if (page.data.length > 0 && isWriting) pagesMeanwhile++;
    events.push(...page.data);
    cursor = page.nextCursor;
  }
}

it('shows a reader every event of a 3,000-buyer sale once, while several processes write', async () => {
  const [sale, other] = [await shop.openSale({ stock: 3000 }), await shop.openSale({ stock: 1000 })];
  const expected: string[] = [];
  const paid: string[] = [];
  async function buy(from: Resource, buyerId: string, pays: boolean) {
    const order = await resending(() => shop.tryBuy(from, buyerId, { key: 'only' }));
    expected.push(`order.created ${order.id}`);
    if (!pays) return;
    await resending(() => shop.pay(order, { reference: order.id }));
    expected.push(`order.paid ${order.id}`);
    if (from === sale) paid.push(order.id);
  }
  const writing = times(100, async (lane) => {
    for (let n = lane * 30; n < (lane + 1) * 30; n++) {
      await buy(sale, `buyer-${n}`, n % 47 === 0);
      if (n % 23 === 0) await buy(other, `buyer-${n}`, n % 2 === 0);
    }
  }).then(() => Promise.all([shop.untilPersisted(sale), shop.untilPersisted(other)]));

  const [all, filtered] = await Promise.all([
    follow('limit=111', writing),
    follow(`limit=7&saleId=${sale.id}&type=order.paid`, writing),
    writing,
  ]);

  expect(await shop.stock(sale)).toMatchObject({ available: 0 });
  expect(all.pagesMeanwhile).toBeGreaterThan(10);
  expect(
    ofDefaultTypes(all.events)
      .map(({ type, data }) => `${type} ${data.id}`)
      .sort(),
  ).toEqual(expected.sort());
  expect(all.events.map(({ id }) => id)).toEqual(all.events.map((_, n) => String(n + 1)));
  expect(filtered.events.map(({ data }) => data.id).sort((a, b) => a.localeCompare(b))).toEqual(
    paid.sort((a, b) => a.localeCompare(b)),
  );
}, 240_000);

it('tells each kind of change with the resource as it was then', async () => {
  const sale = await shop.openSale({ latePaymentSeconds: 0 });
  const cancelled = await shop.buy(sale);
  await shop.admin.patch(`/v1/admin/orders/${cancelled.id}`, { metadata: { gift: 'yes' } });
  await shop.cancel(cancelled);
  await shop.pay(cancelled);
  await shop.refund(await bodyOf(shop.pay(await shop.buy(sale))));
  await shop.control(sale, 'end');
  await shop.untilSaleIs(sale, 'closed');
  await shop.untilPersisted(sale);

  const { data: all, nextCursor } = await readFeed(`saleId=${sale.id}`);
  const data = ofDefaultTypes<any>(all);

  expect(data.map((event: any) => [event.type, event.data.status])).toEqual([
    ['order.created', 'pending_payment'],
    ['order.updated', 'pending_payment'],
    ['order.cancelled', 'cancelled'],
    ['payment.refund_due', 'refund_due'],
    ['order.created', 'pending_payment'],
    ['order.paid', 'paid'],
    ['order.refunded', 'refunded'],
    ['payment.refunded', 'refunded'],
    ['sale.closed', undefined],
  ]);
  expect(data[0].data).toEqual(cancelled);
  expect(await readFeed(`cursor=${nextCursor}`)).toEqual({ data: [], nextCursor });
  expect((await readFeed(`cursor=${all[2].id}&limit=1`)).data).toEqual([all[3]]);
});

it('refuses a cursor that it never gave, an unknown type, and a buyer', async () => {
  for (const cursor of ['x', '-1', '1.5', '999999999']) {
    expect(await invalidFields(shop.admin.get(`/v1/admin/events?cursor=${cursor}`))).toEqual(['cursor']);
  }
  expect(await invalidFields(shop.admin.get('/v1/admin/events?type=order.lost'))).toEqual(['type']);
  expect(outcomeOf(await shop.buyer('alice').get('/v1/admin/events'))).toBe('unauthorized');
});
