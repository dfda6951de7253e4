import { bodyOf, eventually, outcomeOf, type Resource, useShop } from '../support/index.js';
import { placesOf } from './search.js';

const shop = useShop();

const rehearse = (sale: Resource, body = {}) => bodyOf(shop.admin.post(`/v1/admin/sales/${sale.id}/rehearsals`, body));
const sendCrowd = (sale: Resource, body = {}) => shop.admin.post(`/v1/admin/sales/${sale.id}/crowd`, body);

it('copies a sale, fills the copy with a crowd, and deletes it', async () => {
  const copy = await rehearse(await shop.openSale({ stock: 20 }));
  expect(outcomeOf(await sendCrowd(copy, { buyers: 60, seconds: 1 }))).toBe(202);
  await eventually(async () => expect((await shop.stock(copy)).sold).toBeGreaterThan(0));
  expect((await bodyOf(shop.admin.get(`/v1/admin/sales/${copy.id}/deletion`))).refusal).toBeNull();
  await bodyOf(shop.admin.delete(`/v1/admin/sales/${copy.id}`));
  expect(await placesOf(shop, copy.id)).toEqual([]);
});
