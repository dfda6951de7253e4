import { Injectable } from '@nestjs/common';
import { Logger, type RequestContext } from '@vendure/core';
import { In, LessThan, LessThanOrEqual, MoreThan } from 'typeorm';
import { Database } from '../database.js';
import { FeedCursor, SaleStock, WonLine } from '../entities.js';
import { type api, dataOf, Flashsale } from '../flashsale.js';
import { Loop } from '../loop.js';
import { LOG } from '../options.js';
import { Tasks } from '../tasks.js';
import { SetAside, shortfallOf, stockKey } from './set-aside.js';

const CURSOR = { name: 'events' };
const PAGE_SIZE = 200;
const SHORTFALLS_A_ROUND = 20;
const RECHECK_MS = 3000;
const CLOSED_RECHECK_MS = 3_600_000;

/** Follows flashsale's events. Every process of the shop does, since each step is safe to repeat. */
@Injectable()
export class Feed {
  readonly loop = new Loop("Reading flashsale's events", () => this.read());

  constructor(
    private readonly database: Database,
    private readonly flashsale: Flashsale,
    private readonly setAside: SetAside,
    private readonly tasks: Tasks,
  ) {}

  private async read(): Promise<void> {
    const ctx = await this.database.newContext();
    const cursors = this.database.of(ctx, FeedCursor);
    const stored = await cursors.findOneBy(CURSOR);
    if (!stored) await this.insertOnce(ctx, new FeedCursor({ ...CURSOR, eventId: 0 }));
    let cursor = String(stored?.eventId ?? 0);
    while (this.loop.isRunning) {
      const page = dataOf(await this.flashsale.background.listEvents({ cursor, limit: PAGE_SIZE }));
      if (page.nextCursor === cursor) break;
      for (const event of page.data) if (event.type === 'stock.moved') await this.move(ctx, event.id, event.data);
      await this.noteOrders(ctx, page.data);
      cursor = page.nextCursor;
      await cursors.update({ ...CURSOR, eventId: LessThan(Number(cursor)) }, { eventId: Number(cursor) });
      if (page.data.length < PAGE_SIZE) break;
    }
    const due = { missing: MoreThan(0), checkAtMs: LessThanOrEqual(Date.now()) };
    const short = { where: due, order: { checkAtMs: 'ASC' }, take: SHORTFALLS_A_ROUND } as const;
    for (const stock of await this.database.of(ctx, SaleStock).find(short)) await this.takeOffSale(ctx, stock);
  }

  private async move(ctx: RequestContext, eventId: string, { saleId, sku, delta }: api.StockMove): Promise<void> {
    const key = stockKey(saleId, sku);
    const stocks = this.database.of(ctx, SaleStock);
    if (!(await stocks.existsBy({ key }))) {
      const sale = await this.flashsale.background.getSale(saleId);
      // It was over before this shop heard of it, so nothing of it is sold here.
      if (sale.ok ? sale.data.status === 'closed' : sale.problem.code === 'not_found') return;
      for (const item of dataOf(sale).items.filter(({ stockOf }) => stockOf === sku)) {
        Logger.error(
          `Sale ${saleId}, SKU ${item.sku}: Vendure has no shared stock, so this item cannot be bought.`,
          LOG,
        );
      }
      const counts = { moved: 0, lastEventId: 0, taken: 0, held: {}, missing: 0, checkAtMs: 0 };
      await this.insertOnce(ctx, new SaleStock({ key, saleId, sku, variantId: null, ...counts }));
    }
    await this.setAside.change(ctx, await stocks.findOneByOrFail({ key }), (_, stock) => {
      if (stock.lastEventId >= Number(eventId)) return;
      stock.moved += delta;
      stock.lastEventId = Number(eventId);
    });
  }

  private async noteOrders(ctx: RequestContext, events: api.FeedEvent[]): Promise<void> {
    const idsOf = (...types: string[]): string[] =>
      events.flatMap(({ type, data }) => (types.includes(type) ? (data as api.Order).id : []));
    const lines = await this.database.of(ctx, WonLine).findBy([
      { state: 'in_cart', flashsaleOrderId: In(idsOf('order.expired', 'order.cancelled')) },
      // The operator has accepted the money after all.
      { state: In(['charged', 'refused']), flashsaleOrderId: In(idsOf('order.paid')) },
    ]);
    for (const orderId of new Set(lines.map((line) => line.orderId))) await this.tasks.add(ctx, orderId);
  }

  /** Takes what Vendure lacks off the sale, so that nobody wins it and the operator sees why. */
  private async takeOffSale(ctx: RequestContext, short: SaleStock): Promise<void> {
    const { background } = this.flashsale;
    const stocks = this.database.of(ctx, SaleStock);
    await stocks.update(short.id, { checkAtMs: Date.now() + RECHECK_MS });
    await this.setAside.change(ctx, short);
    const stock = await stocks.findOneByOrFail({ id: short.id });
    const { saleId, sku, missing, lastEventId } = stock;
    if (missing === 0) return;

    const sale = await background.getSale(saleId);
    if (sale.ok ? sale.data.status === 'closed' : sale.problem.code === 'not_found') {
      await stocks.update(stock.id, { checkAtMs: Date.now() + CLOSED_RECHECK_MS });
      return;
    }
    const units = Math.min(missing, dataOf(sale).items.find((item) => item.sku === sku)?.available ?? 0);
    if (units === 0) return;
    // The key stays the same until this adjustment's own event has been read, so it is made once.
    const key = `vendure-${lastEventId}`;
    const result = await background.adjustStock(saleId, { sku, delta: -units, reason: shortfallOf(stock) }, { key });
    if (result.ok || ['idempotency_conflict', 'insufficient_stock'].includes(result.problem.code)) return;
    throw new Error(`The missing units of ${sku} are still in sale ${saleId}. ${result.problem.detail}`);
  }

  private async insertOnce(ctx: RequestContext, row: FeedCursor | SaleStock): Promise<void> {
    const table = this.database.of<FeedCursor | SaleStock>(ctx, row instanceof SaleStock ? SaleStock : FeedCursor);
    await table.createQueryBuilder().insert().values(row).orIgnore().updateEntity(false).execute();
  }
}
