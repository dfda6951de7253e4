import type { Sql } from '../../database/session.js';
import { readLedger } from '../ledger-rows.js';
import { reportedUnits, storedSale, storedStock } from '../stored-moves.js';
import { freeUnits } from '../views.js';
import type { Finding } from './mysql-consistency.js';

/** Whether the store has been told of just the units that the sale has taken from it. `sql` must see one instant. */
export async function checkStockMoves(sql: Sql, saleId: string): Promise<Finding[]> {
  const sale = await storedSale(sql, saleId);
  if (!sale?.reportsStock) return [];
  const isClosed = (await readLedger(sql, saleId))?.state === 'closed';
  const stock = await storedStock(sql, saleId);
  const taken = new Map(stock.map((item) => [item.sku, item.stocked - (isClosed ? freeUnits(item) : 0)]));
  const reported = await reportedUnits(sql, saleId, sale);
  return [...new Set([...taken.keys(), ...reported.keys()])].flatMap((sku) => {
    const [sum, units] = [reported.get(sku) ?? 0, taken.get(sku) ?? 0];
    const detail = `The stock.moved events of ${sku} add up to ${sum}, and the sale has taken ${units} units from the store.`;
    return sum === units ? [] : [{ code: 'moves_mismatch', detail }];
  });
}
