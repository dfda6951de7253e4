import { Injectable } from '@nestjs/common';
import {
  EntityNotFoundError,
  type ID,
  idsAreEqual,
  isGraphQlErrorResult,
  Logger,
  Order,
  OrderLine,
  OrderService,
  type RequestContext,
} from '@vendure/core';
import { Database, lineOf, WON_FIELD, wonIdIn } from '../database.js';
import { type SaleStock, WonLine } from '../entities.js';
import { type api, dataOf, Flashsale, Refusal } from '../flashsale.js';
import { LOG } from '../options.js';
import { Feed } from '../stock/feed.js';
import { SetAside, stockKey } from '../stock/set-aside.js';

export const NO_UNITS = 'The shop does not have this item from the flash sale in stock.';

/** Whether the Vendure order holds these lines just as they were won. */
export function isIntact(order: Order, lines: WonLine[]): boolean {
  return lines.every((won) => won.state === 'in_cart' && lineOf(order, won)?.quantity === won.quantity);
}

/** Puts what a buyer has won into their Vendure order, and takes it out again. */
@Injectable()
export class Carts {
  /** The contexts in which a won line may be added. */
  readonly adding = new WeakSet<RequestContext>();

  constructor(
    private readonly database: Database,
    private readonly flashsale: Flashsale,
    private readonly orders: OrderService,
    private readonly setAside: SetAside,
    private readonly feed: Feed,
  ) {}

  /** Needs no transaction around it, so that no connection waits for flashsale. */
  async add(ctx: RequestContext, order: Order, buyerId: string, id: string): Promise<void> {
    if (!idsAreEqual((await this.database.inSalesChannel(ctx)).channelId, ctx.channelId)) {
      throw new Refusal('not_found', 'This channel has no flash sales.');
    }
    const checkout = await this.bind(ctx, order, buyerId, id);
    if (checkout.currency !== String(ctx.currencyCode)) {
      throw new Refusal('invalid_state', `An item from this flash sale can only be bought in ${checkout.currency}.`);
    }
    const keys = checkout.lines.map(({ sku }) => ({ stockKey: stockKey(checkout.saleId, sku) }));
    let stocks = await this.setAside.stocksOf(ctx, keys);
    if (stocks.length < keys.length || stocks.some(({ moved, taken, missing }) => moved <= taken || missing > 0)) {
      // The units may have gone into the sale only a moment ago.
      await this.feed.loop.run();
      stocks = await this.setAside.stocksOf(ctx, keys);
    }
    const lines = checkout.lines.map((line) => newWonLine(order, checkout, line, stocks));
    await this.database.transaction(ctx, (txCtx) => this.put(txCtx, order.id, checkout, lines));
  }

  /** Takes a whole checkout out of an order that the caller has locked, and lets the buyer go on with the rest. */
  async drop(ctx: RequestContext, order: Order, lines: WonLine[]): Promise<void> {
    for (const won of lines) await this.setAside.changeLine(ctx, won, { state: 'dropped', isAllocated: false });
    const lineIds = lines.flatMap((won) => lineOf(order, won)?.id ?? []);
    if (lineIds.length === 0 || order.state === 'Cancelled') return;
    await this.reopen(ctx, order);
    succeed(await this.orders.removeItemsFromOrder(ctx, order.id, lineIds));
  }

  private async bind(ctx: RequestContext, order: Order, buyerId: string, id: string): Promise<api.Checkout> {
    if (!/^\d{1,20}$/.test(id)) throw new Refusal('not_found', 'There is no such order.');
    const request = { buyerId, reference: order.code, holdSeconds: 0 };
    const result = await this.flashsale.inRequest.startCheckout(id, request);
    if (result.ok || result.problem.code !== 'in_checkout') return dataOf(result);

    const replaces = result.problem.reference;
    const rivalLines = await this.database.of(ctx, OrderLine).find({
      where: { order: { code: replaces } },
      relations: { order: true },
    });
    const mayBeCharged = rivalLines.some((line) => wonIdIn(line.customFields) && line.order.state !== 'Cancelled');
    return dataOf(mayBeCharged ? result : await this.flashsale.inRequest.startCheckout(id, { ...request, replaces }));
  }

  private async put(ctx: RequestContext, orderId: ID, checkout: api.Checkout, lines: WonLine[]): Promise<void> {
    await this.database.lock(ctx, Order, orderId);
    const order = await this.orders.findOne(ctx, orderId);
    if (!order?.active) throw new Refusal('invalid_state', 'The order has just been placed or cancelled.');
    const earlier = (await this.database.wonLines(ctx, orderId)).filter((won) => won.checkoutId === checkout.id);
    if (earlier.length === lines.length && isIntact(order, earlier)) return;

    const table = this.database.of(ctx, WonLine);
    await this.reopen(ctx, order);
    await this.drop(ctx, order, earlier);
    await table.remove(earlier);
    await table.save(lines);
    if (!(await this.setAside.covers(ctx, lines))) throw new Refusal('insufficient_stock', NO_UNITS);

    await this.setAside.lend(ctx, lines);
    this.adding.add(ctx);
    const items = lines.map(({ variantId, quantity, flashsaleOrderId }) => ({
      productVariantId: variantId,
      quantity,
      customFields: { [WON_FIELD]: flashsaleOrderId },
    }));
    const { errorResults } = await this.orders.addItemsToOrder(ctx, orderId, items).catch((error: unknown) => {
      if (!(error instanceof EntityNotFoundError)) throw error;
      Logger.error(`Sale ${checkout.saleId}: a winner was refused, because a variant is disabled or deleted.`, LOG);
      throw new Refusal('insufficient_stock', NO_UNITS);
    });
    errorResults.forEach(succeed);
  }

  private async reopen(ctx: RequestContext, order: Order): Promise<void> {
    if (order.state === 'AddingItems') return;
    succeed(await this.orders.transitionToState(ctx, order.id, 'AddingItems'));
    order.state = 'AddingItems';
  }
}

function newWonLine(
  order: Order,
  { id, saleId, currency, amount }: api.Checkout,
  { orderId, sku, quantity, unitPrice }: api.Checkout['lines'][number],
  stocks: SaleStock[],
): WonLine {
  const stock = stocks.find((one) => one.sku === sku);
  if (!stock?.variantId) {
    Logger.error(`Sale ${saleId}, SKU ${sku}: a winner was refused, because nothing is set aside for them.`, LOG);
    throw new Refusal('insufficient_stock', NO_UNITS);
  }
  return new WonLine({
    orderId: order.id,
    flashsaleOrderId: orderId,
    checkoutId: id,
    stockKey: stock.key,
    variantId: stock.variantId,
    state: 'in_cart',
    addedAtMs: Date.now(),
    currency,
    unitPrice,
    chargedPrice: 0,
    isFree: amount === 0,
    quantity,
    cancelled: 0,
    isAllocated: false,
  });
}

/** Vendure returns its refusals, which would leave half of the work committed. */
function succeed(result: Order | { errorCode: string; message: string }): void {
  if (!isGraphQlErrorResult(result)) return;
  const refusal = result as { errorCode: string; interceptorError?: string; transitionError?: string };
  if (refusal.errorCode === 'INSUFFICIENT_STOCK_ERROR') throw new Refusal('insufficient_stock', NO_UNITS);
  const cause = refusal.interceptorError ?? refusal.transitionError ?? refusal.errorCode;
  throw new Refusal('invalid_state', `The shop cannot change this order: ${cause}`);
}
