import { Injectable } from '@nestjs/common';
import type { SaleDeletion as SaleDeletionView } from '../client/resources.js';
import { Flusher } from '../ledger/flush/flusher.js';
import { Ledger } from '../ledger/ledger.js';
import { saleScript } from '../ledger/sale-script.js';
import { HAS_ORDERS, SaleEditor } from '../sales/sale-editor.js';
import { NO_SALE, Sales } from '../sales/sales.js';
import { SaleRemoval } from './sale-removal.js';

const CLOSE_TEST = saleScript(import.meta.url, 'close-test');

/** An operator's delete: of a test sale with all that it made, or of any sale that never had an order. */
@Injectable()
export class SaleDeletion {
  constructor(
    private readonly sales: Sales,
    private readonly editor: SaleEditor,
    private readonly removal: SaleRemoval,
    private readonly ledger: Ledger,
    private readonly flusher: Flusher,
  ) {}

  async preview(saleId: string): Promise<SaleDeletionView> {
    const { sale, reading } = await this.sales.get(saleId);
    if (reading) await this.flusher.drain(saleId);
    const contents = await this.removal.contentsOf(saleId);
    if (sale.test) return { ...contents, refusal: (await this.removal.refusalOf(saleId))?.detail ?? null };
    return { ...contents, refusal: contents.orders > 0 ? HAS_ORDERS.detail : null };
  }

  /** `onLeavingNothing` is called first if the sale's activity entries are to go too. */
  async delete(saleId: string, onLeavingNothing: (title?: string) => void): Promise<void> {
    const state = await this.sales.find(saleId);
    if (state && !state.sale.test) return this.editor.remove(saleId);
    if (!state && !(await this.removal.unfinished()).includes(saleId)) throw NO_SALE;
    onLeavingNothing(state?.sale.title);
    if (state?.reading) await this.close(saleId);
    await this.removal.remove(saleId);
  }

  /** Live money that comes between the look and the close leaves the sale closed, and the removal refuses it. */
  private async close(saleId: string): Promise<void> {
    await this.flusher.drain(saleId);
    const refusal = await this.removal.refusalOf(saleId);
    if (refusal) throw refusal;
    const answer = await this.ledger.run(saleId, CLOSE_TEST);
    if (answer) await this.ledger.untilStored(answer);
  }
}
