import { InboxStream } from '../../load/support/inbox-stream.js';
import {
  bodyOf,
  eventually,
  inSeconds,
  invalidFields,
  outcomeOf,
  type Resource,
  signToken,
  times,
  unique,
  until,
  useShop,
} from '../support/index.js';
import { actionsOf, names } from './actions.js';

const ORIGIN = 'https://shop.example';
const DAY_MS = 86_400_000;

const shop = useShop({ instances: 2, env: { CORS_ORIGINS: ORIGIN } });
const { announce, edit, enter, follow, inboxOf, unfollow, untilInboxHas } = actionsOf(shop);

const streams: InboxStream[] = [];
afterAll(() => streams.forEach((stream) => stream.close()));

function streamOf(buyerId: string, claims = {}): InboxStream {
  streams.push(new InboxStream(signToken({ sub: buyerId, ...claims })));
  return streams.at(-1)!;
}

async function followedSale(buyerId: string, fields?: Record<string, unknown>): Promise<Resource> {
  const sale = await shop.openSale(fields);
  await bodyOf(follow(sale, buyerId));
  return sale;
}

const gist = (messages: any[]) => messages.map(({ type, data }) => data.text ?? type);
const untilHeard = (stream: InboxStream, wanted: string[]) =>
  eventually(() => expect(gist(stream.messages)).toEqual(wanted));

describe('the inbox', () => {
  it.concurrent(
    'tells a buyer of an order from the line and of its payment, but not of a direct purchase',
    async () => {
      const [direct, waiting] = [unique('direct'), unique('waiting')];
      const sale = await shop.openSale({ stock: 1, line: 'waitlist' });
      const first = await shop.buy(sale, direct);
      await enter(sale, waiting);
      await shop.cancel(first);

      const [created] = await untilInboxHas(waiting, 1);
      const order = await bodyOf(shop.buyer(waiting).get(`/v1/orders/${created.data.id}`));
      expect(created).toEqual({
        id: expect.stringMatching(/^\d+$/),
        type: 'order.created',
        saleId: sale.id,
        createdAt: order.createdAt,
        data: order,
      });
      await shop.pay(order);
      expect(await untilInboxHas(waiting, 2)).toMatchObject([
        created,
        { type: 'order.paid', data: { status: 'paid' } },
      ]);
      expect(await inboxOf(direct)).toEqual([]);
    },
  );

  it.concurrent('tells of an expiry, and of the late payment that revives the order', async () => {
    const order = await shop.buy(await shop.openSale());
    await shop.outlast(order);
    await untilInboxHas(order.buyerId, 1);
    await shop.pay(order);
    expect(gist(await untilInboxHas(order.buyerId, 2))).toEqual(['order.expired', 'order.paid']);
  });

  it.concurrent('keeps buyers apart byte for byte, and their text whole', async () => {
    const sale = await shop.openSale({ price: 0 });
    const base = unique("买家'\\😀");
    const buyerIds = [`${base}a`, `${base}A`, `${base}a `];
    const metadata = { note: 'a\tb\n\ndata: "\\\' ?' };
    for (const buyerId of buyerIds) await shop.buy(sale, buyerId, { metadata });
    for (const buyerId of buyerIds) {
      expect(await untilInboxHas(buyerId, 1)).toMatchObject([{ data: { buyerId, metadata } }]);
    }
  });

  it.concurrent('tells of a start once, to those who followed before it', async () => {
    const [early, late] = [unique('early'), unique('late')];
    const sale = await followedSale(early, { startsAt: inSeconds(600) });
    await announce(sale, 'soon');
    expect(gist(await inboxOf(early))).toEqual(['soon']);

    const { startsAt } = await edit(sale, { startsAt: inSeconds(0) });
    expect((await untilInboxHas(early, 2))[1]).toMatchObject({
      type: 'sale.started',
      saleId: sale.id,
      data: { title: sale.title, startsAt },
    });
    await follow(sale, late);
    await follow(sale, early);
    await shop.control(sale, 'pause');
    await shop.control(sale, 'resume');
    await announce(sale, 'hurry');
    expect(gist(await inboxOf(early))).toEqual(['hurry', 'sale.started', 'soon']);
    expect(gist(await inboxOf(late))).toEqual(['hurry', 'soon']);
  });

  it.concurrent('stores an announcement once, and shows it to followers alone', async () => {
    const [leaver, ...followers] = names(unique('fan'), 6) as [string, ...string[]];
    const sale = await followedSale(leaver);
    for (const buyerId of followers) await follow(sale, buyerId);
    expect([(await unfollow(sale, leaver)).status, (await unfollow(sale, leaver)).status]).toEqual([204, 204]);

    const reply = await announce(sale, '加货 50 件');
    expect(reply).toMatchObject({ status: 201, body: { type: 'sale.announcement', data: { text: '加货 50 件' } } });
    for (const buyerId of followers) expect(await inboxOf(buyerId)).toEqual([reply.body]);
    expect(await inboxOf(leaver)).toEqual([]);
    expect(await shop.sql("SELECT id FROM sale_messages WHERE sale_id = ? AND type LIKE '%ment'", [sale.id])).toEqual([
      { id: reply.body.id },
    ]);
    expect(await shop.sql('SELECT id FROM buyer_messages WHERE sale_id = ?', [sale.id])).toEqual([]);
  });

  it.concurrent('makes one announcement of repeats with a key', async () => {
    const buyerId = unique('fan');
    const sale = await followedSale(buyerId);
    const replies = await times(6, (n) => announce(sale, 'once', { key: 'k', on: shop.instance(n) }));
    expect(replies.filter(({ headers }) => headers['idempotent-replayed'] === 'true')).toHaveLength(5);
    expect(outcomeOf(await announce(sale, 'other', { key: 'k' }))).toBe('idempotency_conflict');
    expect(gist(await inboxOf(buyerId))).toEqual(['once']);
  });

  it.concurrent('pages through own and sale messages as one list, newest first', async () => {
    const buyerId = unique('fan');
    const sale = await followedSale(buyerId, { price: 0, limitPerBuyer: null });
    for (const round of [1, 2, 3]) {
      await shop.buy(sale, buyerId);
      await untilInboxHas(buyerId, 2 * round - 1);
      await announce(sale, `round ${round}`);
    }
    const paged = await shop.buyer(buyerId).list('/v1/inbox?limit=2');
    expect(gist(paged)).toEqual([3, 2, 1].flatMap((round) => [`round ${round}`, 'order.paid']));
  });

  it.concurrent("gives a new sale neither the followers nor the messages of a deleted one's id", async () => {
    const [former, present] = [unique('former'), unique('present')];
    const sale = await followedSale(former);
    await announce(sale, 'old');
    await bodyOf(shop.admin.delete(`/v1/admin/sales/${sale.id}`));
    await followedSale(present, { id: sale.id });
    await announce(sale, 'new');
    expect([gist(await inboxOf(former)), gist(await inboxOf(present))]).toEqual([[], ['new']]);
  });

  it.concurrent('refuses bad requests', async () => {
    const [sale, hidden] = [await shop.openSale(), await shop.openSale({ visibility: 'hidden' })];
    const buyer = shop.buyer('picky');
    const missing = [
      follow(hidden, 'x'),
      unfollow(hidden, 'x'),
      follow({ id: 'no' }, 'x'),
      announce({ id: 'no' }, 'x'),
    ];
    expect((await Promise.all(missing)).map(outcomeOf)).toEqual(Array(4).fill('not_found'));
    for (const text of ['', 'x'.repeat(2001), 7, '\ud800']) {
      expect(await invalidFields(announce(sale, text))).toEqual(['text']);
    }
    expect(await invalidFields(buyer.get('/v1/inbox?cursor=x'))).toEqual(['cursor']);
    const resuming = buyer.get('/v1/inbox/stream', { headers: { 'last-event-id': '1 OR 1' } });
    expect(await invalidFields(resuming)).toEqual(['Last-Event-ID']);
    const strangers = [
      shop.anonymous.get('/v1/inbox'),
      shop.anonymous.get('/v1/inbox/stream'),
      shop.anonymous.put(`/v1/sales/${sale.id}/follow`),
      buyer.post(`/v1/admin/sales/${sale.id}/announcements`, { text: 'x' }),
    ];
    expect((await Promise.all(strangers)).map(outcomeOf)).toEqual(Array(4).fill('unauthorized'));
  });
});

describe('the stream', () => {
  it.concurrent("sends only new messages, on any instance, and nobody else's", async () => {
    const [alice, bob] = [unique('alice'), unique('bob')];
    const sale = await followedSale(alice, { price: 0 });
    await announce(sale, 'before');
    const [here, there, other] = [streamOf(alice), streamOf(alice), streamOf(bob)];
    await Promise.all([here, there, other].map((stream, n) => stream.connect(shop.instance(n).url)));

    const text = 'two\n\nid: 0\r\ndata: lines';
    await announce(sale, text);
    await shop.buy(sale, alice);
    await shop.buy(sale, bob);
    await Promise.all([here, there].map((stream) => untilHeard(stream, [text, 'order.paid'])));
    await untilHeard(other, ['order.paid']);
    expect(here.messages).toEqual((await inboxOf(alice)).slice(0, 2).reverse());
    expect(other.messages).toEqual(await inboxOf(bob));
  });

  it.concurrent('carries the headers of a stream, and those of CORS', async () => {
    const { response } = await streamOf('headers').connect(shop.url, { origin: ORIGIN });
    expect(response.headers).toMatchObject({
      'content-type': 'text/event-stream; charset=utf-8',
      'cache-control': 'no-store',
      'access-control-allow-origin': ORIGIN,
    });
    expect((await shop.buyer('headers').send('HEAD', '/v1/inbox/stream')).status).toBe(200);
  });

  it.concurrent('resumes for a client that had no message before it was cut off', async () => {
    const buyerId = unique('fan');
    const sale = await followedSale(buyerId);
    const stream = await streamOf(buyerId).connect(shop.url);
    stream.close();
    await announce(sale, 'meanwhile');
    await untilHeard(await stream.connect(shop.instance(1).url), ['meanwhile']);
  });

  it.concurrent('misses and repeats nothing while its client hops between instances', async () => {
    const buyerId = unique('fan');
    const sale = await followedSale(buyerId, { price: 0, stock: 100, limitPerBuyer: null });
    const stream = await streamOf(buyerId).connect(shop.url);
    let isSending = true;
    const sending = (async () => {
      for (let n = 0; n < 40; n++) await Promise.all([announce(sale, `n${n}`), shop.buy(sale, buyerId)]);
    })().finally(() => (isSending = false));
    for (let hop = 1; hop === 1 || isSending; hop++) {
      const heard = stream.messages.length;
      await stream.connect(shop.instance(hop).url);
      await until(() => stream.messages.length > heard + 2 || !isSending);
    }
    await sending;

    const all = await untilInboxHas(buyerId, 80);
    await eventually(() => expect(stream.messages).toEqual(all));
    const fromStart = streamOf(buyerId);
    fromStart.lastEventId = '0';
    await fromStart.connect(shop.url);
    await eventually(() => expect(fromStart.messages).toEqual(all));
  });

  it.concurrent('ends when its token expires', async () => {
    const exp = Math.ceil(Date.now() / 1000) + 4;
    const stream = await streamOf('brief', { exp }).connect(shop.url);
    await until(() => !stream.isOpen);
    expect(Date.now()).toBeGreaterThanOrEqual(exp * 1000);
  });

  it.concurrent("ends a buyer's oldest stream when they open a ninth", async () => {
    const own: InboxStream[] = [];
    while (own.length < 9) own.push(await streamOf('greedy').connect(shop.url));
    await eventually(() => expect(own.map(({ isOpen }) => isOpen)).toEqual([false, ...Array(8).fill(true)]));
  });
});

describe('a slow client', () => {
  it('loses nothing when it stops reading for a while', async () => {
    const buyerId = unique('slow');
    const sale = await shop.openSale({ price: 0, stock: 1000, limitPerBuyer: null });
    const stream = await streamOf(buyerId).connect(shop.url);
    stream.response.pause();
    // Together more than the sockets' buffers hold.
    const metadata = Object.fromEntries(names('key', 20).map((key) => [key, '😀'.repeat(500)]));
    // In turns, since all of these at once can keep a busy Redis longer than a purchase waits.
    const orders: Resource[] = [];
    while (orders.length < 200) orders.push(...(await times(20, () => shop.buy(sale, buyerId, { metadata }))));
    await until(
      async () => (await shop.sql('SELECT id FROM buyer_messages WHERE sale_id = ?', [sale.id])).length === 200,
    );

    stream.response.resume();
    await until(async () => stream.messages.length >= 200 || (!stream.isOpen && !(await stream.connect(shop.url))));
    expect(stream.messages.map(({ data }) => data.id as string).sort()).toEqual(orders.map(({ id }) => id).sort());
  });
});

describe('when processes stop', () => {
  it('ends streams at shutdown, copies each event once through a kill -9, and prunes old messages', async () => {
    const [recent, old] = [unique('recent'), unique('old')];
    const [lively, bygone] = [await followedSale(recent), await followedSale(old, { price: 0 })];
    await Promise.all([announce(lively, 'kept'), announce(bygone, 'dropped'), shop.buy(bygone, old)]);
    await untilInboxHas(old, 2);
    await shop.control(bygone, 'end');
    const longAgoMs = Date.now() - 31 * DAY_MS;
    await shop.sql('UPDATE sales SET ended_at = ? WHERE sale_id = ?', [longAgoMs, bygone.id]);
    await shop.sql('UPDATE buyer_messages SET created_at = ? WHERE buyer_id = ?', [longAgoMs, old]);

    const stream = await streamOf(recent).connect(shop.instance(1).url);
    expect((await shop.instance(1).stop()).code).toBe(0);
    await until(() => !stream.isOpen);
    expect(stream.response.complete).toBe(true);
    await shop.instance(1).start();
    // Only a process that has just started prunes now, so it must finish before it is killed.
    await untilInboxHas(old, 0);

    const sale = await shop.openSale({ price: 0, stock: 300 });
    const buyerIds = names(unique('buyer'), 300);
    for (let first = 0; first < buyerIds.length; first += 30) {
      await Promise.all(buyerIds.slice(first, first + 30).map((buyerId) => shop.buy(sale, buyerId)));
      if (first === 150) await shop.instance(1).kill();
    }
    const told = () => shop.sql('SELECT buyer_id FROM buyer_messages WHERE sale_id = ?', [sale.id]);
    await eventually(async () =>
      expect((await told()).map((row: any) => row.buyer_id).sort()).toEqual(buyerIds.toSorted()),
    );

    expect(await inboxOf(old)).toEqual([]);
    expect(await shop.sql('SELECT buyer_id FROM follows WHERE sale_id = ?', [bygone.id])).toEqual([]);
    expect(gist(await inboxOf(recent))).toEqual(['kept']);
  });
});
