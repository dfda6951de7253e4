import { bodyOf, inSeconds, outcomeOf, type Resource, SKU, unique, useSharedShop } from '../support/index.js';

const shop = useSharedShop();

const tryCheck = (sale: Resource, buyerId: string, code?: string, claims?: object) =>
  shop.buyer(buyerId, claims).post(`/v1/sales/${sale.id}/access`, code === undefined ? undefined : { code });
const check = (...given: Parameters<typeof tryCheck>) => bodyOf(tryCheck(...given));

const REFUSED = { startsAt: null, codeAccepted: false };

describe('asking for access', () => {
  it.concurrent('tells each buyer their own start, and whether their code is good', async () => {
    const [forFans, forAll] = [inSeconds(600), inSeconds(1200)];
    const access = [
      { claim: 'tier', values: ['gold'] },
      { code: 'FANCLUB27', startsAt: forFans },
      { startsAt: forAll },
    ];
    const [sale, hidden] = await Promise.all([shop.openSale({ access }), shop.openSale({ visibility: 'hidden' })]);
    const buyerId = unique('buyer');

    expect(await check(sale, buyerId)).toEqual({ startsAt: forAll, codeAccepted: false });
    expect(await check(sale, buyerId, 'WRONG-CODE')).toEqual({ startsAt: forAll, codeAccepted: false });
    expect(await check(sale, buyerId, ' fanclub27')).toEqual({ startsAt: forFans, codeAccepted: true });
    expect(await check(sale, buyerId, undefined, { tier: 'gold' })).toMatchObject({ startsAt: sale.startsAt });
    expect(outcomeOf(await tryCheck(hidden, buyerId))).toBe('not_found');
  });

  it.concurrent("uses up no personal code, and accepts none that is somebody else's", async () => {
    const sale = await shop.openSale({ access: [{ invited: true }] });
    await bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/invitations`, { codes: ['FAN-0001-X'] }));
    const [alice, bob] = [unique('alice'), unique('bob')];
    const accepted = { startsAt: sale.startsAt, codeAccepted: true };

    expect(await check(sale, alice, 'FAN-0001-X')).toEqual(accepted);
    await shop.buy(sale, bob, { code: 'FAN-0001-X' });

    expect(await check(sale, alice, 'FAN-0001-X')).toEqual(REFUSED);
    expect(await check(sale, bob, 'FAN-0001-X')).toEqual(accepted);
  });

  it.concurrent("gives no start to a person's second account, or after a removed entry", async () => {
    const sale = await shop.openSale({ onePer: ['phone'], line: 'waitlist', stock: 0 });
    const [first, second, claims] = [unique('first'), unique('second'), { phone: '555 0100' }];
    await bodyOf(shop.buyer(first, claims).post(`/v1/sales/${sale.id}/entry`, { sku: SKU }));

    expect(await check(sale, first, undefined, claims)).toMatchObject({ startsAt: sale.startsAt });
    expect(await check(sale, second, undefined, claims)).toEqual(REFUSED);
    await bodyOf(shop.admin.delete(`/v1/admin/sales/${sale.id}/entries/${first}`));
    expect(await check(sale, first, undefined, claims)).toEqual(REFUSED);
  });

  it.concurrent('counts wrong codes together with purchases', async () => {
    const sale = await shop.openSale({ access: [{ code: 'FANCLUB27' }] });
    const buyerId = unique('guesser');

    for (let n = 0; n < 10; n++) expect(await check(sale, buyerId, `GUESS-${n}`)).toEqual(REFUSED);

    expect(outcomeOf(await tryCheck(sale, buyerId, 'FANCLUB27'))).toBe('rate_limited');
    expect(outcomeOf(await shop.tryBuy(sale, buyerId, { code: 'FANCLUB27' }))).toBe('rate_limited');
  });
});
