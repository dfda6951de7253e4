import { close } from '../erase/search.js';
import { actionsOf } from '../fair/actions.js';
import { deliverTo, stripe, tradeFor } from '../integrate/providers.js';
import { roomOf } from '../room/visitors.js';
import { bodyOf, eventually, inSeconds, outcomeOf, SKU } from '../support/index.js';
import type { Legacies } from './legacies.js';

/** What format 1 could not store. */
export const FORMAT_2_LEGACIES: Legacies = {
  async 'a lost entry of a test sale'(shop) {
    const sale = await shop.openSale({ test: true, line: 'waitlist', stock: 0, latePaymentSeconds: 0 });
    await actionsOf(shop).enter(sale, 'tester');
    await close(shop, sale);
    const lost = (test: boolean) => shop.admin.list(`/v1/admin/events?saleId=${sale.id}&type=entry.lost&test=${test}`);
    return {
      async carryOn() {
        expect(await lost(false)).toEqual([]);
        expect(await lost(true)).toMatchObject([{ test: true, data: { buyerId: 'tester', reason: 'ended' } }]);
      },
    };
  },

  async 'carts, groups and shared stock'(shop) {
    const items = [
      { sku: SKU, price: 1000, stock: 10, group: 'phones' },
      { sku: 'TWIN', price: 500, stockOf: SKU, group: 'phones' },
    ];
    const groups = [{ id: 'phones', limitPerBuyer: 2 }];
    const sale = await shop.openSale({ carts: true, limitPerBuyer: null, items, groups });
    const buyBoth = (buyerId: string) => shop.buyCart(sale, buyerId, { [SKU]: 1, TWIN: 1 }, { key: 'k' });
    const [unpaid, paid, cancelled] = [await buyBoth('unpaid'), await buyBoth('paid'), await buyBoth('cancelled')];
    const payment = await bodyOf(shop.pay(paid));
    await bodyOf(shop.admin.post(`/v1/admin/orders/${cancelled.id}/cancel`, { reason: 'Wrong price' }));
    return {
      sales: [sale],
      reads: [['unpaid', `/v1/carts/${unpaid.id}`]],
      async carryOn() {
        expect(await buyBoth('unpaid')).toMatchObject(unpaid);
        expect((await shop.tryBuy(sale, 'paid')).body).toMatchObject({ code: 'limit_reached', limit: 'group' });
        expect(await bodyOf(shop.pay(unpaid))).toMatchObject({ status: 'applied' });
        await bodyOf(shop.refund(payment, { restock: true }));
        expect(await shop.stock(sale)).toMatchObject({ total: 10, available: 8, sold: 2 });
      },
    };
  },

  async 'a partial refund'(shop) {
    const sale = await shop.openSale({ price: 1000 });
    const order = await shop.buy(sale);
    const trade = tradeFor(order);
    await deliverTo(shop, [stripe.paid(trade), stripe.refunded(trade, 300)]);
    return {
      sales: [sale],
      async carryOn() {
        const statement = () => shop.admin.list(`/v1/admin/statement?saleId=${sale.id}`);
        const migrated = await statement();
        await deliverTo(shop, [stripe.refunded(trade, 300)]);
        expect(await shop.readOrder(order)).toMatchObject({ status: 'paid', payments: [{ refundedAmount: 300 }] });
        await deliverTo(shop, [stripe.refunded(trade)]);
        expect(await shop.readOrder(order)).toMatchObject({ status: 'refunded' });
        expect(migrated).toMatchObject([
          { kind: 'payment', amount: 1000 },
          { kind: 'refund', amount: -300 },
        ]);
        expect(await statement()).toEqual([...migrated, expect.objectContaining({ kind: 'refund', amount: -700 })]);
      },
    };
  },

  async "a waiting room's tickets and passes"(shop) {
    const room = roomOf(shop);
    const sale = await room.open();
    const { pass } = await room.enter(sale, 'let-in');
    const ticket = await room.join(sale, 'waiting');
    return {
      sales: [sale],
      async carryOn() {
        expect(outcomeOf(await shop.tryBuy(sale, 'let-in'))).toBe('pass_required');
        await shop.buy(sale, 'let-in', { pass });
        await shop.buy(sale, 'waiting', { pass: (await room.untilPass(sale, ticket)).pass });
      },
    };
  },

  async 'an access code'(shop) {
    const sale = await shop.openSale({ access: [{ code: 'FanClub27' }] });
    return {
      sales: [sale],
      async carryOn() {
        expect(outcomeOf(await shop.tryBuy(sale))).toBe('not_eligible');
        await shop.buy(sale, undefined, { code: 'FANCLUB２７' });
      },
    };
  },

  async 'an erased buyer, whose cancel reason was left'(shop) {
    const { edit, enter, untilEntryIs } = actionsOf(shop);
    const sale = await shop.openSale({ stock: 1, line: 'draw', startsAt: inSeconds(1800), latePaymentSeconds: 0 });
    await enter(sale, 'forgotten');
    await edit(sale, { startsAt: inSeconds(0) });
    const { orderId } = await untilEntryIs(sale, 'forgotten', 'ordered');
    const reason = 'Li Lei rang from 555-0142';
    await bodyOf(shop.admin.post(`/v1/admin/orders/${orderId}/cancel`, { reason }));
    await close(shop, sale);
    await bodyOf(shop.erase('forgotten'));
    const eventsOf = () => shop.admin.list(`/v1/admin/events?saleId=${sale.id}`);
    const stored = async () => JSON.stringify([await shop.readOrder({ id: orderId }), await eventsOf()]);
    expect(await stored()).toContain(reason);
    return {
      reads: [['anyone', `/v1/sales/${sale.id}/draw`]],
      carryOn: () => eventually(async () => expect(await stored()).not.toContain(reason)),
    };
  },
};
