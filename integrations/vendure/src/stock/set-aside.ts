import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  ConfigService,
  GlobalSettingsService,
  type ID,
  idsAreEqual,
  type LocationWithQuantity,
  Logger,
  ProductVariant,
  type RequestContext,
  type StockLevel,
  StockLevelService,
} from '@vendure/core';
import { In, IsNull, LessThanOrEqual } from 'typeorm';
import { Database } from '../database.js';
import { SaleStock, WonLine } from '../entities.js';
import { LOG } from '../options.js';
import { sum } from '../sum.js';

export function stockKey(saleId: string, sku: string): string {
  return createHash('sha256').update(`${saleId}\n${sku}`).digest('hex');
}

/** flashsale has its units back from a refused line, and keeps a free one's until it has heard of the cancellation. */
function unitsTakenBy({ isAllocated, state, isFree, quantity, cancelled }: WonLine): number {
  if (!isAllocated || state === 'refused' || state === 'dropped') return 0;
  return isFree ? quantity : quantity - cancelled;
}

/**
 * Keeps a sale's units out of the ordinary cart, by counting them as allocated. `stockOnHand` stays what is on the
 * shelf. Whatever changes, the units are let go and then set aside anew, under the lock of the variant's stock.
 */
@Injectable()
export class SetAside {
  private readonly lent = new WeakMap<RequestContext, SaleStock[]>();

  constructor(
    private readonly database: Database,
    private readonly levels: StockLevelService,
    private readonly settings: GlobalSettingsService,
    private readonly config: ConfigService,
  ) {}

  /** Lets Vendure's own stock checks in this context count the units that are held for these lines. */
  async lend(ctx: RequestContext, lines: WonLine[]): Promise<void> {
    this.lent.set(ctx, await this.stocksOf(ctx, lines));
  }

  levelsSeenIn(ctx: RequestContext, levels: StockLevel[]): StockLevel[] {
    const lent = this.lent.get(ctx);
    if (!lent) return levels;
    return levels.map((level) => {
      const ofVariant = lent.filter(({ variantId }) => idsAreEqual(variantId ?? undefined, level.productVariantId));
      const units = sum(ofVariant, ({ held }) => held[level.stockLocationId] ?? 0);
      return { ...level, stockAllocated: level.stockAllocated - units };
    });
  }

  stocksOf(ctx: RequestContext, lines: Pick<WonLine, 'stockKey'>[]): Promise<SaleStock[]> {
    return this.database.of(ctx, SaleStock).findBy({ key: In(lines.map((line) => line.stockKey)) });
  }

  /** Whether Vendure has the units for these lines. If some of a sale's are missing, the earlier carts get the rest. */
  async covers(ctx: RequestContext, lines: WonLine[]): Promise<boolean> {
    const stocks = await this.stocksOf(ctx, lines);
    for (const line of lines.filter(({ isAllocated }) => !isAllocated)) {
      const stock = stocks.find(({ key }) => key === line.stockKey);
      if (!stock) return false;
      if (stock.missing === 0) continue;
      const upToThis = await this.database.of(ctx, WonLine).findBy({
        stockKey: stock.key,
        state: 'in_cart',
        isAllocated: false,
        addedAtMs: LessThanOrEqual(line.addedAtMs),
      });
      if (sum(upToThis, ({ quantity }) => quantity) > sum(Object.values(stock.held), Number)) return false;
    }
    return true;
  }

  /** Changes a won line, and moves units between it and its sale to match. `allocate` is the shop's choice of locations. */
  async changeLine(
    ctx: RequestContext,
    line: WonLine,
    changes: Partial<Pick<WonLine, 'state' | 'cancelled' | 'isAllocated'>>,
    allocate?: () => LocationWithQuantity[] | Promise<LocationWithQuantity[]>,
  ): Promise<LocationWithQuantity[]> {
    const [stock] = await this.stocksOf(ctx, [line]);
    return this.change(ctx, stock!, async (txCtx, locked) => {
      const before = (await this.database.lock(txCtx, WonLine, line.id))!;
      await this.database.of(txCtx, WonLine).update(line.id, changes);
      locked.taken += unitsTakenBy({ ...before, ...changes }) - unitsTakenBy(before);
      return allocate?.();
    });
  }

  /** `edit` runs while the units are let go. It may return allocations that Vendure is about to make, which are left free. */
  async change(
    outerCtx: RequestContext,
    { id, variantId, sku }: SaleStock,
    edit?: (ctx: RequestContext, stock: SaleStock) => Promise<LocationWithQuantity[] | void> | void,
  ): Promise<LocationWithQuantity[]> {
    const { database } = this;
    if (variantId === null) {
      const found = await this.findVariant(outerCtx, sku);
      if (found) await database.of(outerCtx, SaleStock).update({ id, variantId: IsNull() }, { variantId: found.id });
      variantId = found?.id ?? null;
    }
    return database.transaction(outerCtx, async (ctx) => {
      if (variantId !== null) await this.levels.getLockedStockLevelsForVariant(ctx, variantId);
      const stock = (await database.lock(ctx, SaleStock, id))!;
      const missingBefore = stock.missing;
      await this.countAsAllocated(ctx, stock, -1);
      const allocations = (await edit?.(ctx, stock)) ?? [];
      await this.hold(await database.inSalesChannel(ctx), stock, allocations);
      await this.countAsAllocated(ctx, stock, 1);
      if (stock.missing > missingBefore) {
        stock.checkAtMs = 0;
        Logger.error(`Sale ${stock.saleId}, SKU ${sku}: ${shortfallOf(stock)} Nobody is charged for them.`, LOG);
      }
      const { moved, lastEventId, taken, held, missing, checkAtMs } = stock;
      const fields = { variantId: stock.variantId, moved, lastEventId, taken, held, missing, checkAtMs };
      await database.of(ctx, SaleStock).update(id, fields);
      return allocations;
    });
  }

  private async findVariant(ctx: RequestContext, sku: string): Promise<ProductVariant | undefined> {
    const { channelId } = await this.database.inSalesChannel(ctx);
    const where = { sku, deletedAt: IsNull(), channels: { id: channelId } };
    const alike = await this.database.of(ctx, ProductVariant).find({ where, loadEagerRelations: false });
    const exact = alike.filter((variant) => variant.sku === sku);
    return exact.length === 1 ? exact[0] : undefined;
  }

  private async countAsAllocated(ctx: RequestContext, { variantId, held }: SaleStock, sign: 1 | -1): Promise<void> {
    for (const [locationId, units] of Object.entries(held)) {
      await this.levels.updateStockAllocatedForLocation(ctx, variantId!, locationId, sign * units);
    }
  }

  /** Sets `held` and `missing`, from what the ordinary cart could sell. */
  private async hold(ctx: RequestContext, stock: SaleStock, allocations: LocationWithQuantity[]): Promise<void> {
    stock.held = {};
    stock.missing = Math.max(0, stock.moved - stock.taken);
    if (stock.variantId === null) return;
    const where = { id: stock.variantId, deletedAt: IsNull() };
    const variant = await this.database.of(ctx, ProductVariant).findOne({ where, loadEagerRelations: false });
    if (!variant) {
      stock.variantId = null;
      return;
    }
    const global = await this.settings.getSettings(ctx);
    const tracking: string = variant.trackInventory;
    if (tracking === 'FALSE' || (tracking === 'INHERIT' && !global.trackInventory)) {
      stock.missing = 0;
      return;
    }
    const threshold = variant.useGlobalOutOfStockThreshold ? global.outOfStockThreshold : variant.outOfStockThreshold;
    const free = await this.freeByLocation(ctx, variant.id, allocations);
    let saleable = sum([...free.values()], Number) - threshold;
    for (const [locationId, freeHere] of free) {
      const units = Math.min(stock.missing, saleable, freeHere - Math.min(threshold, 0));
      if (units <= 0) continue;
      stock.held[locationId] = units;
      stock.missing -= units;
      saleable -= units;
    }
  }

  /** The shop's own strategy says which locations count. */
  private async freeByLocation(
    ctx: RequestContext,
    variantId: ID,
    allocations: LocationWithQuantity[],
  ): Promise<Map<ID, number>> {
    const strategy = this.config.catalogOptions.stockLocationStrategy;
    const free = new Map<ID, number>();
    for (const level of await this.levels.getLockedStockLevelsForVariant(ctx, variantId)) {
      const { stockOnHand, stockAllocated } = await strategy.getAvailableStock(ctx, variantId, [level]);
      // An empty location that counts can take backorders, so a unit is put into it to see whether it does.
      const probe = await strategy.getAvailableStock(ctx, variantId, [
        { ...level, stockOnHand: level.stockOnHand + 1 },
      ]);
      if (probe.stockOnHand === stockOnHand) continue;
      const here = allocations.filter(({ location }) => idsAreEqual(location.id, level.stockLocationId));
      free.set(level.stockLocationId, stockOnHand - stockAllocated - sum(here, ({ quantity }) => quantity));
    }
    return free;
  }
}

export function shortfallOf({ variantId, missing }: SaleStock): string {
  return variantId === null
    ? `Vendure has no variant with this SKU, or more than one, so it lacks ${missing} of the units.`
    : `Vendure lacks ${missing} of the units.`;
}
