import { Injectable } from '@nestjs/common';
import { Problem } from '../../http/problem.js';
import { SaleEditor } from '../sale-editor.js';
import type { FieldName } from '../sale-rules.js';
import type { Item } from '../sale-state.js';
import { Sales } from '../sales.js';
import { Slots } from '../../runtime/slots.js';
import { fieldAt, type FileItems } from './item-rows.js';

const READ_AT_ONCE = 2;
const MAX_WAITING = 30;

const BUSY = Problem.unavailable('Too many files are waiting to be read.');

export interface ImportedItem {
  sku: string;
  title: string;
  price: number;
  stock: number;
  limitPerBuyer: number | null;
}

export interface ImportResult {
  items: ImportedItem[];
  ignoredColumns: string[];
}

/** Each row of a file acts as its item's PUT: all of them, or none. */
@Injectable()
export class ItemImport {
  private readonly slots = new Slots(READ_AT_ONCE);
  private waiting = 0;

  constructor(
    private readonly sales: Sales,
    private readonly editor: SaleEditor,
  ) {}

  async run(saleId: string, file: Buffer, isDryRun: boolean): Promise<ImportResult> {
    const { sale } = await this.sales.get(saleId);
    const { changes, rowNumbers, ignoredColumns } = await this.read(file, sale.currency);
    const fieldName: FieldName = (index, field) =>
      fieldAt(rowNumbers[index]!, field === 'limitPerBuyer' ? 'limit' : field);
    const items = await this.editor.previewItems(saleId, changes, fieldName);
    if (!isDryRun) await this.editor.putItems(saleId, changes, fieldName);
    return { items: items.map(viewOf), ignoredColumns };
  }

  private async read(file: Buffer, currency: string): Promise<FileItems> {
    const { readItemFile } = await import('./item-file.js');
    if (this.waiting >= MAX_WAITING) throw BUSY;
    this.waiting++;
    return this.slots.run(() => readItemFile(file, currency)).finally(() => this.waiting--);
  }
}

function viewOf({ sku, title, price, total, limitPerBuyer }: Item): ImportedItem {
  return { sku, title, price, stock: total, limitPerBuyer };
}
