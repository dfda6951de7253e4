import { AdminClient } from '../../src/client/index.js';
import { ADMIN_TOKEN, bodyOf, outcomeOf, type Resource, SKU, tally, times, useSharedShop } from '../support/index.js';

const shop = useSharedShop();

const pathOf = ({ id }: Resource) => `/v1/admin/sales/${id}`;
const etagOf = async (sale: Resource) => (await shop.admin.get(pathOf(sale))).headers.etag!;
const basedOn = (etag: string) => ({ headers: { 'if-match': etag } });
const adminClient = () => new AdminClient({ baseUrl: shop.url, token: ADMIN_TOKEN });

describe('an edit with If-Match', () => {
  it.concurrent('is made after a purchase, and only one of several with the same ETag is', async () => {
    const sale = await shop.openSale();
    const options = basedOn(await etagOf(sale));
    await shop.buy(sale);

    const replies = await times(4, (n) => shop.admin.patch(pathOf(sale), { title: `Edit ${n}` }, options));

    expect(tally(replies)).toEqual({ 200: 1, stale: 3 });
    expect((await shop.readSale(sale)).title).toBe(replies.find(({ status }) => status === 200)!.body.title);
  });

  it.concurrent('is refused after a stock adjustment, until the sale is read again', async () => {
    const [{ id }, admin] = [await shop.openSale({ stock: 5 }), adminClient()];
    const read = await admin.getSale(id);
    const options = { ifMatch: read.ok ? read.etag : undefined };
    await admin.adjustStock(id, { sku: SKU, delta: 2, reason: 'Found more' });

    const stale = { status: 412, problem: { code: 'stale' } };
    expect(await admin.updateSale(id, { title: 'Mine' }, options)).toMatchObject(stale);
    expect(await admin.putItem(id, SKU, { stock: 6 }, options)).toMatchObject(stale);
    expect(await admin.deleteItem(id, SKU, options)).toMatchObject(stale);
    expect((await shop.readSale({ id })).items).toMatchObject([{ stock: 7 }]);

    expect(await admin.putItem(id, SKU, { stock: 6 }, { ifMatch: await etagOf({ id }) })).toMatchObject({ ok: true });
  });

  it.concurrent('imports a file only into the sale that was previewed', async () => {
    const sale = await shop.openSale();
    const [path, file] = [`${pathOf(sale)}/items/import`, 'sku,price,stock\nNEW,1.00,9\n'];
    const preview = async () => basedOn((await shop.admin.post(`${path}?dryRun=true`, file)).headers.etag!);
    const earlier = await preview();
    await bodyOf(shop.admin.put(`${pathOf(sale)}/items/NEW`, { price: 500, stock: 3 }));

    expect(outcomeOf(await shop.admin.post(path, file, earlier))).toBe('stale');
    expect((await shop.readSale(sale)).items[1]).toMatchObject({ stock: 3 });

    await bodyOf(shop.admin.post(path, file, await preview()));
    expect((await shop.readSale(sale)).items[1]).toMatchObject({ stock: 9 });
  });
});
