import { Inject } from '@nestjs/common';
import { Args, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import {
  ActiveOrderService,
  Ctx,
  type Customer,
  CustomerService,
  type Order,
  type OrderLine,
  OrderService,
  RequestContext,
} from '@vendure/core';
import { createSigner } from 'fast-jwt';
import { parse } from 'graphql';
import { Carts } from './checkout/carts.js';
import { Database, wonIdIn } from './database.js';
import { Refusal } from './flashsale.js';
import { type FlashsaleOptions, OPTIONS } from './options.js';

const TOKEN_LIFE_MS = 15 * 60_000;

export const SHOP_SCHEMA = parse(`
  extend type Query {
    "The signed-in customer's token for flashsale, or null."
    flashsaleToken: String
  }
  extend type Mutation {
    "Puts an order or a cart that the customer has won into the active order, at the sale's price."
    addFlashsaleOrder(id: String!): Order!
  }
  extend type OrderLine {
    "The order in flashsale, if this line was won in a sale."
    flashsaleOrderId: String
  }
`);

@Resolver()
export class ShopResolver {
  private readonly sign: (claims: Record<string, unknown>) => string;

  constructor(
    private readonly customers: CustomerService,
    private readonly activeOrders: ActiveOrderService,
    private readonly orders: OrderService,
    private readonly database: Database,
    private readonly carts: Carts,
    @Inject(OPTIONS) private readonly options: FlashsaleOptions,
  ) {
    this.sign = createSigner({ key: options.jwtSecret, algorithm: 'HS256', expiresIn: TOKEN_LIFE_MS });
  }

  @Query()
  async flashsaleToken(@Ctx() ctx: RequestContext): Promise<string | null> {
    const customer = await this.customerOf(ctx);
    return customer ? this.sign({ ...(await this.options.claims?.(ctx, customer)), sub: String(customer.id) }) : null;
  }

  @Mutation()
  async addFlashsaleOrder(@Ctx() ctx: RequestContext, @Args() { id }: { id: string }): Promise<Order | undefined> {
    const customer = await this.customerOf(ctx);
    if (!customer) throw new Refusal('unauthorized', 'Please sign in.');
    // Committed first, so that flashsale is never bound to an order that Vendure then forgets.
    const order = await this.database.transaction(ctx, (txCtx) =>
      this.activeOrders.getActiveOrder(txCtx, undefined, true),
    );
    await this.carts.add(ctx, order, String(customer.id), id);
    return this.orders.findOne(ctx, order.id);
  }

  private async customerOf(ctx: RequestContext): Promise<Customer | undefined> {
    return ctx.activeUserId ? this.customers.findOneByUserId(ctx, ctx.activeUserId) : undefined;
  }
}

@Resolver('OrderLine')
export class OrderLineResolver {
  @ResolveField()
  flashsaleOrderId(@Parent() line: OrderLine): string | undefined {
    return wonIdIn(line.customFields);
  }
}
