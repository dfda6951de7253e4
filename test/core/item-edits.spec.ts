import { bodyOf, invalidFields, type Resource, useSharedShop } from '../support/index.js';

const shop = useSharedShop();

const pathOf = ({ id }: Resource) => `/v1/admin/sales/${id}`;
const item = (sku: string, fields?: object) => ({ sku, price: 100, stock: 5, ...fields });

describe('postponing a sale with slots', () => {
  const evening = (day: number) => ({
    startsAt: `2099-11-${day}T19:00:00.000Z`,
    endsAt: `2099-11-${day}T23:00:00.000Z`,
  });
  const slot = (day: number) => ({ startsAt: `2099-11-${day}T20:00:00.000Z`, endsAt: `2099-11-${day}T21:00:00.000Z` });

  it.concurrent('moves the sale and its slots in one step, or nothing', async () => {
    const sale = await shop.openSale({ ...evening(11), items: [item('A', slot(11)), item('B')] });
    const postpone = (...slots: object[]) => shop.admin.patch(pathOf(sale), { ...evening(18), slots });

    expect(await invalidFields(postpone())).toEqual(['startsAt']);
    expect(await invalidFields(postpone({ sku: 'TYPO', ...slot(18) }))).toEqual(['slots[0].sku']);
    const backwards = { sku: 'A', startsAt: slot(18).endsAt, endsAt: slot(18).startsAt };
    expect(await invalidFields(postpone(backwards))).toEqual(['slots[0].endsAt']);
    expect(await shop.readSale(sale)).toMatchObject({ ...evening(11), items: [slot(11), {}] });

    await bodyOf(postpone({ sku: 'A', ...slot(18) }));
    await shop.rebuild(sale);
    expect(await shop.readSale(sale)).toMatchObject({
      ...evening(18),
      items: [{ ...slot(18), stock: 5 }, { startsAt: null }],
    });
  });
});

describe("an import's column variant", () => {
  const importInto = (sale: Resource, file: string) => shop.admin.post(`${pathOf(sale)}/items/import`, file);

  it.concurrent('sets, keeps or removes that key of the metadata, and leaves the others', async () => {
    const metadata = { image: 'shoe.png', variant: 'old' };
    const full = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`key${n}`, '']));
    const items = [...['A', 'B', 'C'].map((sku) => item(sku, { metadata })), item('FULL', { metadata: full })];
    const sale = await shop.openSale({ groups: [{ id: 'shoe' }], items });

    const { changes } = await bodyOf(importInto(sale, 'sku,规格\nA,42.5\nB,\nC,none\n'));

    expect(changes).toEqual([
      { sku: 'A', field: 'variant', old: 'old', new: '42.5' },
      { sku: 'C', field: 'variant', old: 'old', new: null },
    ]);
    expect(await invalidFields(importInto(sale, 'sku,variant\nFULL,43\n'))).toEqual(['row 2, column variant']);
    expect((await shop.readSale(sale)).items.map((saved: Resource) => saved.metadata)).toEqual([
      { image: 'shoe.png', variant: '42.5' },
      metadata,
      { image: 'shoe.png' },
      full,
    ]);
  });

  it.concurrent('is left out, with a note, in a sale without groups', async () => {
    const reply = await bodyOf(importInto(await shop.openSale(), 'sku,price,stock,variant\nNEW,1,1,Red\n'));

    expect(reply).toMatchObject({ ignoredColumns: ['variant'], notes: [{ code: 'column_not_of_sale' }] });
  });
});
