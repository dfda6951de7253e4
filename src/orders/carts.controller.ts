import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoutes } from '../auth/admin.guard.js';
import { BuyerId, BuyerRoutes } from '../auth/buyer.guard.js';
import { Operation } from '../http/operation.js';
import { Problem } from '../http/problems/problem.js';
import { IdParam } from '../http/request.js';
import { CART_SCHEMA, type CartView, cartView } from './cart-view.js';
import { OrderFinder } from './order-finder.js';

const NO_CART = Problem.notFound('cart');

const CartId = (): ParameterDecorator => IdParam('cartId', 'cart');

async function findCart(finder: OrderFinder, cartId: string): Promise<CartView> {
  const found = await finder.find(cartId);
  if (found?.order.cartId !== cartId) throw NO_CART;
  return cartView(found.saleId, found.cart);
}

@ApiTags('Orders')
@BuyerRoutes()
@Controller('v1/carts')
export class CartsController {
  constructor(private readonly finder: OrderFinder) {}

  @Get(':cartId')
  @Operation({ id: 'getCart', summary: "One of the buyer's carts, as it is now", reply: CART_SCHEMA })
  async one(@BuyerId() buyerId: string, @CartId() cartId: string): Promise<CartView> {
    const cart = await findCart(this.finder, cartId);
    if (cart.buyerId !== buyerId) throw NO_CART;
    return cart;
  }
}

@ApiTags('Admin: orders')
@AdminRoutes()
@Controller('v1/admin/carts')
export class AdminCartsController {
  constructor(private readonly finder: OrderFinder) {}

  @Get(':cartId')
  @Operation({ id: 'getAnyCart', summary: 'A cart as it is now', reply: CART_SCHEMA })
  one(@CartId() cartId: string): Promise<CartView> {
    return findCart(this.finder, cartId);
  }
}
