import { Injectable } from '@nestjs/common';
import { SaleEditor } from '../sale-editor.js';
import type { FieldName } from '../sale-rules.js';
import { Sales } from '../sales.js';
import { Slots } from '../../runtime/slots.js';
import { COLUMN_OF, fieldAt } from './fields.js';
import { type ImportResult, importResult } from './import-result.js';
import type { FileOptions } from './item-file.js';

const READ_AT_ONCE = 2;
const MAX_WAITING = 30;

/** Each row of a file acts as its item's PUT: all of them, or none. */
@Injectable()
export class ItemImport {
  private readonly slots = new Slots(READ_AT_ONCE, MAX_WAITING);

  constructor(
    private readonly sales: Sales,
    private readonly editor: SaleEditor,
  ) {}

  async run(saleId: string, bytes: Buffer, options: FileOptions, isDryRun: boolean): Promise<ImportResult> {
    const { sale, items } = await this.sales.get(saleId);
    const { currency, startsAt, endsAt, groups } = sale;
    const [groupIds, skus] = [groups.map(({ id }) => id), new Set(items.map(({ sku }) => sku))];
    const { readItemFile } = await import('./item-file.js');
    const file = await this.slots.run(() =>
      readItemFile(bytes, { currency, startsAt, endsAt, groupIds, skus }, options),
    );
    const fieldName: FieldName = (index, field) => fieldAt(file.rowNumbers[index]!, COLUMN_OF[field]);
    // The file may have waited for its turn, so the sale is read again.
    const [present, changed] = await Promise.all([
      this.sales.get(saleId),
      this.editor.previewItems(saleId, file.changes, fieldName),
    ]);
    if (!isDryRun) await this.editor.putItems(saleId, file.changes, fieldName);
    return importResult(file, present.items, changed);
  }
}
