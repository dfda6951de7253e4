import { eventually, inSeconds, outcomeOf, SKU, until, useShop } from '../support/index.js';
import { actionsOf, inRankOrder, names, polygon, square } from './actions.js';

const shop = useShop({ ownRedis: true, ownMysql: true, env: { ORDER_ACK: 'redis' } });
const { ban, edit, enter, enterInTurn, putRegion, served, standings, untilEntryIs, withdraw } = actionsOf(shop);

it('keeps every place through a kill -9 and a FLUSHALL, and then serves in order', async () => {
  const waitlist = await shop.openSale({ stock: 0, line: 'waitlist' });
  const draw = await shop.openSale({ stock: 3, line: 'draw', startsAt: inSeconds(600) });
  const buyerIds = names('buyer', 8);
  await Promise.all([waitlist, draw].map((sale) => enterInTurn(sale, buyerIds)));
  await withdraw(waitlist, buyerIds[1]!);
  await shop.adjustStock(waitlist, 1);
  await untilEntryIs(waitlist, buyerIds[0]!, 'ordered');
  const wanted = ['ordered', 'withdrawn', 1, 2, 3, 4, 5, 6];
  const { seedHash } = (await shop.anonymous.get(`/v1/sales/${draw.id}/draw`)).body;

  await shop.instance(0).restart('SIGKILL');
  await eventually(async () => expect(await standings(waitlist, buyerIds)).toEqual(wanted));
  await Promise.all([waitlist, draw].map((sale) => shop.untilPersisted(sale)));
  await shop.redis.flushall();
  await eventually(async () => expect(await standings(waitlist, buyerIds)).toEqual(wanted));

  expect((await enter(waitlist, 'newcomer')).position).toBe(7);
  await shop.adjustStock(waitlist, 2);
  await untilEntryIs(waitlist, buyerIds[3]!, 'ordered');
  expect(await served(waitlist)).toEqual([0, 2, 3].map((at) => buyerIds[at]));

  await until(() => edit(draw, { startsAt: inSeconds(0) }));
  const published = (await shop.anonymous.get(`/v1/sales/${draw.id}/draw`)).body;
  expect(published.seedHash).toBe(seedHash);
  const entries = await shop.admin.list(`/v1/admin/sales/${draw.id}/entries`);
  await eventually(async () =>
    expect(await served(draw)).toEqual(inRankOrder(published.seed, SKU, entries).slice(0, 3)),
  );
  await Promise.all([waitlist, draw].map((sale) => shop.expectBalanced(sale)));
});

it('loads bans and regions at boot, and holds to them while MySQL is down', async () => {
  await Promise.all([ban('cheat'), putRegion('home', polygon(square(0, 0, 1)))]);
  const sale = await shop.openSale({ regionIds: ['home'] });
  const location = { lat: 0.5, lng: 0.5 };
  const outcomes = async () => [
    outcomeOf(await shop.tryBuy(sale, 'cheat', { location })),
    outcomeOf(await shop.tryBuy(sale, undefined, { location: { lat: 2, lng: 2 } })),
    outcomeOf(await shop.tryBuy(sale, undefined, { location })),
  ];
  await shop.instance(0).restart();
  expect(await outcomes()).toEqual(['banned', 'outside_region', 201]);

  await shop.mysqlServer.kill();
  await until(() => shop.instance(0).logs.some(({ msg }) => msg === 'reading bans, regions and invitations failed'));
  expect(await outcomes()).toEqual(['banned', 'outside_region', 201]);
  expect((await shop.anonymous.get('/v1/regions?lat=0.5&lng=0.5')).body.data).toEqual([{ id: 'home' }]);
  const needingMysql = [ban('other'), shop.buyer('a').get('/v1/inbox'), shop.buyer('a').get('/v1/inbox/stream')];
  expect((await Promise.all(needingMysql)).map(outcomeOf)).toEqual(Array(3).fill('unavailable'));
});
