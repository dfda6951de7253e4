import { Inject, Injectable } from '@nestjs/common';
import {
  ChannelService,
  type ID,
  type Order,
  type OrderLine,
  RequestContext,
  RequestContextService,
  TransactionalConnection,
  type Type,
  type VendureEntity,
} from '@vendure/core';
import { LockNotSupportedOnGivenDriverError, type Repository } from 'typeorm';
import { WonLine } from './entities.js';
import { type FlashsaleOptions, OPTIONS } from './options.js';

/** The custom field that tells a won line from an ordinary one. */
export const WON_FIELD = 'flashsaleOrderId';

export function wonIdIn(customFields: object | undefined): string | undefined {
  return (customFields as Record<string, string | null> | undefined)?.[WON_FIELD] ?? undefined;
}

export function hasWonLines(order: Order): boolean {
  return order.lines.some((line) => wonIdIn(line.customFields));
}

export function lineOf(order: Order, won: WonLine): OrderLine | undefined {
  return order.lines.find((line) => wonIdIn(line.customFields) === won.flashsaleOrderId);
}

export function byCheckout(lines: WonLine[]): Map<string, WonLine[]> {
  const checkouts = new Map<string, WonLine[]>();
  for (const line of lines) checkouts.set(line.checkoutId, [...(checkouts.get(line.checkoutId) ?? []), line]);
  return checkouts;
}

/** Locks are taken in this order: the Vendure order, the variant's stock levels, its `SaleStock`. */
@Injectable()
export class Database {
  constructor(
    private readonly connection: TransactionalConnection,
    private readonly contexts: RequestContextService,
    private readonly channels: ChannelService,
    @Inject(OPTIONS) private readonly options: FlashsaleOptions,
  ) {}

  of<T extends VendureEntity>(ctx: RequestContext, entity: Type<T>): Repository<T> {
    return this.connection.getRepository(ctx, entity);
  }

  transaction<T>(ctx: RequestContext, work: (ctx: RequestContext) => Promise<T>): Promise<T> {
    return this.connection.withTransaction(ctx, work);
  }

  /** Reads the row as it is now, and not as the transaction first saw it. */
  async lock<T extends VendureEntity>(ctx: RequestContext, entity: Type<T>, id: ID): Promise<T | null> {
    const query = this.of(ctx, entity).createQueryBuilder('row').where('row.id = :id', { id });
    try {
      return await query.clone().setLock('pessimistic_write').getOne();
    } catch (error) {
      if (error instanceof LockNotSupportedOnGivenDriverError) return query.getOne();
      throw error;
    }
  }

  wonLines(ctx: RequestContext, orderId: ID): Promise<WonLine[]> {
    return this.of(ctx, WonLine).findBy({ orderId });
  }

  /** For work outside a request, in the sales' channel. */
  newContext(currencyCode?: Order['currencyCode']): Promise<RequestContext> {
    return this.contexts.create({ apiType: 'admin', channelOrToken: this.options.channelToken, currencyCode });
  }

  /** The same transaction, in the sales' channel. */
  async inSalesChannel(ctx: RequestContext): Promise<RequestContext> {
    const { channelToken } = this.options;
    const { channels } = this;
    return ctx.copy(
      await (channelToken ? channels.getChannelFromToken(channelToken) : channels.getDefaultChannel(ctx)),
    );
  }
}
