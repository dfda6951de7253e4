import { Module } from '@nestjs/common';
import { LineModule } from '../line/line.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { SalesModule } from '../sales/sales.module.js';
import { Crowd } from './crowd.js';
import { DemoController } from './demo.controller.js';

@Module({
  imports: [SalesModule, OrdersModule, PaymentsModule, LineModule],
  controllers: [DemoController],
  providers: [Crowd],
})
export class DemoModule {}
