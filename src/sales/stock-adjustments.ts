import { Injectable } from '@nestjs/common';
import { Problem } from '../http/problems/problem.js';
import { Ids } from '../ids/ids.js';
import { Ledger } from '../ledger/ledger.js';
import { ADJUSTMENT, type AdjustmentRecord } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import { untilInForce } from './sale-editor.js';
import { stockShared, WORTH_TOO_MUCH } from './item-rules.js';
import { CLOSED } from './sale-rules.js';
import { MAX_STOCK, type NewStockAdjustment } from './sale.dto.js';
import { NO_SALE, Sales } from './sales.js';

const ADJUST = saleScript(import.meta.url, 'adjust-stock');

@Injectable()
export class StockAdjustments {
  constructor(
    private readonly ledger: Ledger,
    private readonly sales: Sales,
    private readonly ids: Ids,
  ) {}

  async apply(
    saleId: string,
    retryKey: string,
    { sku, delta, reason }: NewStockAdjustment,
  ): Promise<{ adjustment: AdjustmentRecord; isReplay: boolean }> {
    const record = ADJUSTMENT.encode({ retryKey, id: this.ids.next(), sku, delta, reason, createdAt: 0 });
    const answer = await this.ledger.run(saleId, ADJUST, [record, MAX_STOCK]);
    if (!answer) throw (await this.sales.closed(saleId)) ? CLOSED : NO_SALE;

    const [outcome, value = ''] = answer.values;
    switch (outcome) {
      case 'conflict':
        throw new Problem('idempotency_conflict', 'This Idempotency-Key was used for another adjustment.').coded(
          'adjustment_request_reused',
        );
      case 'no_item':
        throw Problem.notFound('item');
      case 'insufficient_stock':
        throw new Problem('insufficient_stock', `Only ${value} units are free to take off.`, {
          available: Number(value),
        }).coded('too_few_free', { count: Number(value) });
      case 'too_many':
        throw Problem.invalidField('delta', `would take the item's total above ${MAX_STOCK}`, 'total_too_high', {
          max: MAX_STOCK,
        });
      case 'worth_too_much':
        throw Problem.invalid([{ field: 'delta', ...WORTH_TOO_MUCH }]);
      case 'shared':
        throw Problem.invalid([{ field: 'sku', ...stockShared(value) }]);
    }
    await untilInForce(this.ledger, answer);
    return { adjustment: ADJUSTMENT.decode(value), isReplay: outcome === 'replayed' };
  }
}
