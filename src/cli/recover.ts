import { withLedger } from './with-ledger.js';
import { print } from './output.js';

export async function recover(saleId: string): Promise<number> {
  const recovered = await withLedger(({ missingSales }) => missingSales.recover(saleId));
  if (!recovered) throw new Error(`Redis has no sale ${saleId} that MySQL lacks`);
  print(`${saleId}: written back to MySQL. Orders: ${recovered.orderCount}.`);
  return 0;
}
