import { Module } from '@nestjs/common';
import { KeysModule } from '../auth/admin-keys/keys.module.js';
import { BansModule } from '../bans/bans.module.js';
import { PeopleModule } from '../people/people.module.js';
import { RegionsModule } from '../regions/regions.module.js';
import { RoomModule } from '../room/room.module.js';
import { SalesModule } from '../sales/sales.module.js';
import { AdminOrdersController } from './admin-orders.controller.js';
import { CheckoutController } from './checkout/checkout.controller.js';
import { Checkouts } from './checkout/checkouts.js';
import { AccessController } from './purchase/access.controller.js';
import { Gate } from './purchase/gate.js';
import { OrderChanges } from './order-changes.js';
import { OrderFinder } from './order-finder.js';
import { OrderLists } from './order-lists.js';
import { OrdersController } from './orders.controller.js';
import { PurchaseReplies } from './purchase/purchase-replies.js';
import { PurchaseController, ShopPurchaseController } from './purchase/purchase.controller.js';
import { Purchases } from './purchase/purchases.js';
import { Screening } from './purchase/screening.js';
import { UnflushedSales } from './unflushed-sales.js';
import { UnpaidCancellations } from './unpaid-cancellations.js';

@Module({
  imports: [KeysModule, BansModule, RegionsModule, SalesModule, PeopleModule, RoomModule],
  controllers: [
    AccessController,
    PurchaseController,
    ShopPurchaseController,
    OrdersController,
    AdminOrdersController,
    CheckoutController,
  ],
  providers: [
    Gate,
    Screening,
    Purchases,
    PurchaseReplies,
    UnflushedSales,
    OrderFinder,
    OrderLists,
    OrderChanges,
    UnpaidCancellations,
    Checkouts,
  ],
  exports: [Gate, Screening, Purchases, PurchaseReplies, OrderFinder, OrderChanges],
})
export class OrdersModule {}
