import { SaleRemoval } from '../erasure/sale-removal.js';
import { Problem } from '../http/problems/problem.js';
import { isoTime } from '../runtime/iso-time.js';
import { withLedger } from './with-ledger.js';
import { print } from './output.js';

export interface PruneOptions {
  closedBefore: number;
  dryRun: boolean;
}

export function prune({ closedBefore, dryRun }: PruneOptions): Promise<number> {
  return withLedger(async ({ database, flusher }) => {
    const removal = new SaleRemoval(database, flusher);
    const saleIds = await removal.closedBefore(closedBefore);
    let kept = 0;
    for (const saleId of saleIds) {
      const refusal = (await removal.refusalOf(saleId))?.detail ?? (await pruneSale(removal, saleId, dryRun));
      if (refusal === null) continue;
      print(`${saleId}: kept. ${refusal}`);
      kept++;
    }
    const outcome = `${dryRun ? 'To delete' : 'Deleted'}: ${saleIds.length - kept}. Kept: ${kept}.`;
    print(`Sales closed before ${isoTime(closedBefore)}: ${saleIds.length}. ${outcome}`);
    return 0;
  });
}

/** Gives the refusal, if a refund has become due since the first look. */
async function pruneSale(removal: SaleRemoval, saleId: string, dryRun: boolean): Promise<string | null> {
  const { orders, payments, entries } = await removal.contentsOf(saleId);
  const verb = dryRun ? 'would be deleted' : 'deleting';
  print(`${saleId}: ${verb}. Orders: ${orders}. Payments: ${payments}. Entries: ${entries}.`);
  try {
    if (!dryRun) await removal.remove(saleId);
    return null;
  } catch (error) {
    if (error instanceof Problem) return error.detail;
    throw error;
  }
}
