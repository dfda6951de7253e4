import { BuyerClient, type RoomProgress, type Ticket } from '../../src/client/index.js';
import { lotOf } from '../../src/client/places.js';
import { bodyOf, inSeconds, type Resource, signToken, tally, times, until, useSharedShop } from '../support/index.js';
import { roomOf } from './visitors.js';

const shop = useSharedShop();
const room = roomOf(shop);

const PHONE = { phone: '+1 555 0100' };
const MEMBER = { tier: 'member' };
const membersFirst = (startsAt: string) => [{ claim: 'tier', values: ['member'] }, { startsAt }];
const setAccess = (sale: Resource, access: object[]) =>
  bodyOf(shop.admin.patch(`/v1/admin/sales/${sale.id}`, { access }));
const clientOf = (claims: { sub: string }) => new BuyerClient({ baseUrl: shop.url, token: signToken(claims) });

/** The replies to tickets that all ask together, on both instances, once none of them has to wait. */
function untilDecided(sale: Resource, tickets: Ticket[]) {
  return times(tickets.length, (n) =>
    until(async () => {
      const reply = await room.tryPass(sale, tickets[n]!.buyerId, tickets[n]!.ticket, { on: shop.instance(n) });
      return !['waiting', 'unavailable', 'rate_limited'].includes(reply.body.code) && reply;
    }),
  );
}

describe('one person', () => {
  it.concurrent('holds one place with fifty accounts, on two instances and through a rebuild', async () => {
    const sale = await room.open({ onePer: ['phone'], startsAt: inSeconds(600) });
    const join = (n: number) => room.join(sale, `account-${n}`, { claims: PHONE, on: shop.instance(n) });
    const tickets: Ticket[] = await times(25, join);
    await shop.rebuild(sale);
    tickets.push(...(await times(25, (n) => until(() => join(25 + n)))));
    const other = await room.join(sale, 'other', { claims: { phone: '+1 555 0199' } });
    expect(new Set(tickets.map(({ lotId }) => lotId)).size).toBe(1);
    expect(other.lotId).not.toBe(tickets[0]!.lotId);

    await shop.moveClockTo(sale.startsAt);
    const replies = await untilDecided(sale, tickets);

    expect(tally(replies)).toEqual({ 201: 1, ticket_lapsed: 49 });
    const winner = replies.findIndex(({ status }) => status === 201);
    expect(await room.untilPass(sale, tickets[winner])).toEqual(replies[winner]!.body);
    await room.untilPass(sale, other);
  });

  it.concurrent('is whoever shows one personal code, and the client finds their turn', async () => {
    const sale = await room.open({ access: [{ invited: true }] });
    await bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/invitations`, { codes: ['FAN-0001-X'] }));

    const waits = await Promise.all([
      clientOf({ sub: 'alice' }).waitForPass(sale.id, { code: 'FAN-0001-X' }),
      clientOf({ sub: 'bob' }).waitForPass(sale.id, { code: ' fan-0001-x' }),
    ]);

    expect(waits.map((wait) => (wait.ok ? 'pass' : wait.problem.code)).sort()).toEqual(['pass', 'ticket_lapsed']);
  });
});

describe('with members first', () => {
  it.concurrent('the public joins early, and stands between those who waited and those who come later', async () => {
    const forAll = inSeconds(600);
    const sale = await room.open({ admitPerSecond: 0, access: membersFirst(forAll) });
    const early: Ticket[] = await times(10, (n) => room.join(sale, `guest-${n}`, { on: shop.instance(n) }));
    const member = await room.join(sale, 'member', { claims: MEMBER });
    expect(early.map(({ place }) => place)).toEqual(Array(10).fill(null));
    expect((await room.read(sale)).laterStarts).toMatchObject([{ id: early[0]!.startId, key: null }]);
    expect((await room.tryPass(sale, 'guest-0', early[0]!.ticket)).body).toMatchObject({
      code: 'waiting',
      ahead: null,
    });

    await shop.moveClockTo(forAll);
    const late = await room.join(sale, 'late');
    const [{ wave, key }] = (await room.untilShown(sale, ({ laterStarts }) => laterStarts[0].key !== null)).laterStarts;

    const places = early.map(({ buyerId }) => wave + lotOf(key, buyerId));
    expect(Math.min(...places)).toBeGreaterThan(member.place);
    expect(Math.max(...places)).toBeLessThan(late.place);
    await room.edit(sale, { admitPerSecond: 100 });
    expect(tally(await untilDecided(sale, early))).toEqual({ 201: 10 });
  });

  it.concurrent("the client waits for the buyer's own start, also when that is brought forward", async () => {
    const sale = await room.open({ passSeconds: 6, access: membersFirst(inSeconds(600)) });
    const seen: RoomProgress[] = [];
    const tickets: Ticket[] = [];
    const waiting = room.client('guest').waitForPass(sale.id, {
      onProgress: (progress) => seen.push(progress),
      onTicket: (ticket) => tickets.push(ticket),
    });
    await until(() => seen.length > 0);
    expect(seen[0]).toMatchObject({ state: 'gathering', ahead: null });

    await setAccess(sale, membersFirst(inSeconds(0)));

    expect(await waiting).toMatchObject({ ok: true });
    expect(tickets).toHaveLength(1);
  });

  it.concurrent('nobody waits for a rule that is gone', async () => {
    const sale = await room.open({ access: membersFirst(inSeconds(600)) });
    const { ticket } = await room.join(sale, 'guest');

    await setAccess(sale, []);

    await until(async () => (await room.tryPass(sale, 'guest', ticket)).body.code === 'invalid_ticket');
    await room.enter(sale, 'guest');
  });
});
