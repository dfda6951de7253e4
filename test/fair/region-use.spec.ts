import mysql from 'mysql2/promise';
import { invalidFields, outcomeOf, saleBody, times, unique, until, useShop } from '../support/index.js';
import { actionsOf, polygon, square } from './actions.js';

const shop = useShop();
const { putRegion } = actionsOf(shop);

const deleteRegion = (id: string) => shop.admin.delete(`/v1/admin/regions/${id}`);
const limitTo = (sale: { id: string }, id: string) =>
  shop.admin.patch(`/v1/admin/sales/${sale.id}`, { regionIds: [id] });

async function newRegion(): Promise<string> {
  const id = unique('region');
  await putRegion(id, polygon(square(10, 10, 1)));
  return id;
}

/** Nothing of the sale can be written to MySQL until `work` is over. */
async function whileLedgerIsLocked<T>(saleId: string, work: () => Promise<T>): Promise<T> {
  const connection = await mysql.createConnection(shop.env.DATABASE_URL!);
  try {
    await connection.beginTransaction();
    await connection.query(
      `INSERT INTO ledgers (sale_id, state, epoch, last_flush_epoch, seq, in_redis) VALUES (?, 'deleted', 0, 0, 0, FALSE)
       ON DUPLICATE KEY UPDATE sale_id = sale_id`,
      [saleId],
    );
    return await work();
  } finally {
    await connection.end();
  }
}

async function isRunning(statement: string): Promise<boolean> {
  const rows = await shop.sql(
    'SELECT 1 FROM information_schema.processlist WHERE db = DATABASE() AND id <> CONNECTION_ID() AND info LIKE ?',
    [statement],
  );
  return rows.length > 0;
}

describe('a region', () => {
  it.concurrent('is not deleted under a sale that is being created', async () => {
    const id = await newRegion();
    const body = saleBody({ regionIds: [id] });

    const requests = await whileLedgerIsLocked(body.id, async () => {
      const creating = shop.admin.post('/v1/admin/sales', body);
      await until(() => isRunning(`INSERT INTO ledgers%${body.id}%`));
      let isAnswered = false;
      const deleting = deleteRegion(id).finally(() => (isAnswered = true));
      await until(() => isAnswered || isRunning(`%${id}%FOR UPDATE`));
      return [creating, deleting];
    });

    expect((await Promise.all(requests)).map(outcomeOf)).toEqual([201, 'invalid_state']);
  });

  it.concurrent('is not deleted under an edit that only Redis has so far', async () => {
    const [id, sale] = await Promise.all([newRegion(), shop.openSale()]);

    await whileLedgerIsLocked(sale.id, async () => {
      expect(outcomeOf(await limitTo(sale, id))).toBe('unavailable');
      expect(await shop.readSale(sale)).toMatchObject({ regionIds: [id] });

      expect(outcomeOf(await deleteRegion(id))).toBe('invalid_state');
    });
  });

  it('is either deleted or used when a crowd of edits races the deletes', async () => {
    const pairs = await times(20, () => Promise.all([newRegion(), shop.openSale()]));

    await Promise.all(
      pairs.map(async ([id, sale]) => {
        const editing = limitTo(sale, id);
        const outcomes = (await Promise.all([editing, deleteRegion(id)])).map(outcomeOf);
        if (outcomes[1] === 204) expect(await invalidFields(editing)).toEqual(['regionIds']);
        else expect(outcomes).toEqual([200, 'invalid_state']);
      }),
    );
  });
});
