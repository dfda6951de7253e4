import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Settings } from '../config/settings.js';
import { Problem } from '../http/problems/problem.js';
import { Ledger } from '../ledger/ledger.js';
import { ITEM, SALE, type SaleRecord, STOCK } from '../ledger/records/records.js';
import { type Move, moveEvents } from '../ledger/records/stock-moves.js';
import { LEASE_MS, saleScript } from '../ledger/sale-script.js';
import type { Answer } from '../ledger/sale-store.js';
import { RedisClock } from '../redis/redis-clock.js';
import { RegionUse } from '../regions/region-use.js';
import { Unavailable } from '../runtime/unavailable.js';
import { changedItems, SHARING_FIXED, skusBoundBy, stockFrozen, withSlots, WORTH_TOO_MUCH } from './item-rules.js';
import { refuseUnsetCaptcha } from './room-rules.js';
import { refuseStale, stockTotals } from './sale-etag.js';
import { CLOSED, editedSale, type FieldName, type ItemChange, newSale } from './sale-rules.js';
import { type Item, itemsBySku, type SaleState } from './sale-state.js';
import { hasEnded, hasStarted } from './sale-status.js';
import type { NewSale, SaleEdit } from './sale.dto.js';
import { NO_SALE, Sales } from './sales.js';
import { StoredSales } from './stored-sales.js';

export const HAS_ORDERS = new Problem('invalid_state', 'The sale has had an order. End it or hide it instead.').coded(
  'sale_has_orders',
);

const MAX_ATTEMPTS = 50;

const EDIT = saleScript(import.meta.url, 'edit-sale');
const DELETE = saleScript(import.meta.url, 'delete-sale');

interface Edit {
  sale?: SaleRecord;
  /** `setsTotal` is false if the request named no stock, so that an adjustment made meanwhile stands. */
  items?: { item: Item; setsTotal: boolean }[];
  removedSku?: string;
}

export type EditedSale = SaleState & { isUnchanged: boolean };

/** Resolves once MySQL has an operator's change, and every gate's lease from before it is over. */
export async function untilInForce(ledger: Ledger, answer: Answer): Promise<void> {
  await Promise.all([ledger.untilStored(answer), sleep(LEASE_MS + 5)]);
}

/** Creates, changes and deletes sales. What cannot be done is thrown as a `Problem`. */
@Injectable()
export class SaleEditor {
  constructor(
    private readonly ledger: Ledger,
    private readonly sales: Sales,
    private readonly stored: StoredSales,
    private readonly clock: RedisClock,
    private readonly regions: RegionUse,
    private readonly settings: Settings,
  ) {}

  async create(request: NewSale): Promise<SaleState> {
    refuseUnsetCaptcha(request, this.settings);
    const sale = newSale(request, this.clock.nowMs());
    const items = changedItems(sale, [], request.items, (index, field) => `items[${index}].${field}`);
    return this.open(request.id, sale, items);
  }

  /** For a definition that keeps the rules already. */
  async open(wantedId: string | undefined, sale: SaleRecord, items: Item[]): Promise<SaleState> {
    // Whoever knows the id of an unlisted sale can buy in it.
    const id = wantedId ?? `sale-${randomBytes(12).toString('hex')}`;
    const moves = items.map(({ sku, total }): Move => ({ atMs: sale.createdAt, sku, delta: total, cause: 'added' }));
    const rows = [
      { tag: SALE.name, record: SALE.encode(sale) },
      ...items.map((item) => ({ tag: ITEM.name, record: ITEM.encode(item) })),
      ...items.map((item) => ({ tag: STOCK.name, record: STOCK.encode({ ...item, stocked: item.total }) })),
      ...moveEvents(sale, moves),
    ];
    const isNew = await this.regions.whileHeld(sale.regionIds, () => this.ledger.open(id, rows));
    if (!isNew) throw new Problem('already_exists', `A sale with the id ${id} exists.`).coded('sale_id_taken', { id });
    return this.sales.get(id);
  }

  async change(id: string, request: SaleEdit, ifMatch?: string): Promise<EditedSale> {
    refuseUnsetCaptcha(request, this.settings);
    const slots = request.slots ?? [];
    const decide = ({ sale, items, nowMs }: SaleState): Edit => {
      const edited = editedSale(sale, withSlots(items, slots), request, nowMs);
      const moved = changedItems(edited, items, slots, (index, field) => `slots[${index}].${field}`);
      return { sale: edited, items: moved.map((item) => ({ item, setsTotal: false })) };
    };
    const [outcome] = await this.regions.whileHeld(request.regionIds, () => this.edit(id, decide, ifMatch));
    if (outcome === 'one_per_fixed')
      throw Problem.invalidField('onePer', 'cannot change after the first order or entry', 'one_per_fixed');
    return this.edited(id, outcome);
  }

  async setPaused(id: string, paused: boolean): Promise<EditedSale> {
    const [outcome] = await this.edit(id, ({ sale, nowMs }) => {
      if (hasEnded(sale, nowMs)) throw new Problem('invalid_state', 'The sale has ended.').coded('sale_ended');
      return { sale: { ...sale, paused } };
    });
    return this.edited(id, outcome);
  }

  async end(id: string): Promise<EditedSale> {
    const ending = this.edit(id, ({ sale, nowMs }) =>
      hasEnded(sale, nowMs) ? {} : { sale: { ...sale, endedAt: nowMs } },
    );
    const [outcome] = await ending.catch((error: unknown) =>
      error === CLOSED ? ['unchanged'] : Promise.reject(error),
    );
    return this.edited(id, outcome);
  }

  /** The items as `putItems` would leave them. Nothing is changed. */
  async previewItems(id: string, changes: ItemChange[], fieldName: FieldName): Promise<Item[]> {
    const state = await this.sales.get(id);
    if (state.status === 'closed') throw CLOSED;
    return this.judgeItems(state, changes, fieldName);
  }

  /** Adds items, or changes the fields given: all of them or none. */
  async putItems(id: string, changes: ItemChange[], fieldName: FieldName, ifMatch?: string): Promise<EditedSale> {
    const decide = async (state: SaleState): Promise<Edit> => ({
      items: (await this.judgeItems(state, changes, fieldName)).map((item, at) => ({
        item,
        setsTotal: changes[at]!.stock !== undefined || item.stockOf !== null,
      })),
    });
    const [outcome, sku, total] = await this.edit(id, decide, ifMatch);
    const index = Math.max(
      0,
      changes.findIndex((change) => change.sku === sku),
    );
    if (outcome === 'worth_too_much') throw Problem.invalid([{ field: fieldName(index, 'stock'), ...WORTH_TOO_MUCH }]);
    if (outcome === 'stock_frozen')
      throw Problem.invalid([{ field: fieldName(index, 'stock'), ...stockFrozen(Number(total)) }]);
    if (outcome === 'sharing_fixed') throw Problem.invalid([{ field: fieldName(index, 'stockOf'), ...SHARING_FIXED }]);
    return this.edited(id, outcome);
  }

  async removeItem(id: string, sku: string, ifMatch?: string): Promise<void> {
    const decide = ({ items }: SaleState): Edit => {
      if (!items.some((item) => item.sku === sku)) throw Problem.notFound('item');
      const sharer = items.find(({ stockOf }) => stockOf === sku);
      if (sharer)
        throw new Problem('invalid_state', `Item ${sharer.sku} shares this item's stock.`).coded('item_shares_stock', {
          sku: sharer.sku,
        });
      return { removedSku: sku };
    };
    for (;;) {
      const [outcome] = await this.edit(id, decide, ifMatch);
      if (outcome === 'has_orders')
        throw new Problem('invalid_state', 'The item has had an order. Set `active` to false instead.').coded(
          'item_has_orders',
        );
      if (outcome !== 'has_line') return;
      while ((await this.ledger.releaseLine(id, sku))?.changeCount);
    }
  }

  async remove(id: string): Promise<void> {
    const answer = await this.ledger.run(id, DELETE);
    if (answer?.values[0] === 'has_orders') throw HAS_ORDERS;
    if (answer) return untilInForce(this.ledger, answer);

    const closed = await this.sales.closed(id);
    if (!closed) throw NO_SALE;
    if (closed.items.some(({ everOrdered }) => everOrdered)) throw HAS_ORDERS;
    await this.ledger.changeClosed(id, () =>
      Promise.resolve({ result: undefined, changes: [{ tag: 'sale.deleted', record: '' }] }),
    );
    await sleep(LEASE_MS + 5);
  }

  /** Only MySQL can tell which items have ever had an entry. */
  private async judgeItems(
    { id, sale, items, reading }: SaleState,
    changes: ItemChange[],
    fieldName: FieldName,
  ): Promise<Item[]> {
    const changed = changedItems(sale, items, changes, fieldName);
    const before = itemsBySku(items);
    for (const [index, item] of changed.entries()) {
      const present = before.get(item.sku);
      if (!present || present.stockOf === item.stockOf) continue;
      await this.ledger.untilStored(reading!);
      if (await this.stored.hasEntriesFor(id, skusBoundBy(present, item))) {
        throw Problem.invalid([{ field: fieldName(index, 'stockOf'), ...SHARING_FIXED }]);
      }
    }
    return changed;
  }

  private async edited(id: string, outcome?: string): Promise<EditedSale> {
    return { ...(await this.sales.get(id)), isUnchanged: outcome === 'unchanged' };
  }

  /** Decides on a reading of the sale, and again if the sale has moved on before the script could apply it. */
  private async edit(
    id: string,
    decide: (state: SaleState) => Edit | Promise<Edit>,
    ifMatch?: string,
  ): Promise<string[]> {
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const state = await this.sales.get(id);
      if (!state.reading) throw CLOSED;
      refuseStale(state, ifMatch);
      const { epoch, nowMs } = state.reading;
      const { sale = state.sale, items = [], removedSku = '' } = await decide(state);
      if (removedSku === '' && changesNothing(state, sale, items)) {
        // The request that made it so may have been cut short.
        await untilInForce(this.ledger, state.reading);
        return ['unchanged'];
      }
      const answer = await this.ledger.run(id, EDIT, [
        [epoch, state.sale.version, hasStarted(state.sale, nowMs), hasEnded(state.sale, nowMs)].join(' '),
        SALE.encode({ ...sale, version: state.sale.version + 1 }),
        items.map(({ item, setsTotal }) => STOCK.encode(item).replace(/\t\d+/, setsTotal ? '$&' : '\t')).join('\n'),
        items.map(({ item }) => ITEM.encode(item)).join('\n'),
        removedSku,
        ifMatch === undefined ? '' : stockTotals(state),
      ]);
      if (answer?.values[0] === 'edited') await untilInForce(this.ledger, answer);
      if (answer && answer.values[0] !== 'stale') return answer.values;
      await sleep(Math.random() * 5 * attempt);
    }
    throw new Unavailable('too many edits of one sale at once');
  }
}

function changesNothing(state: SaleState, sale: SaleRecord, items: Required<Edit>['items']): boolean {
  const before = itemsBySku(state.items);
  return (
    SALE.encode(sale) === SALE.encode(state.sale) &&
    items.every(({ item }) => isDeepStrictEqual(item, before.get(item.sku)))
  );
}
