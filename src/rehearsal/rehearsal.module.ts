import { Module } from '@nestjs/common';
import { LineModule } from '../line/line.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { PaymentsModule } from '../payments/payments.module.js';
import { PeopleModule } from '../people/people.module.js';
import { RegionsModule } from '../regions/regions.module.js';
import { RoomModule } from '../room/room.module.js';
import { SalesModule } from '../sales/sales.module.js';
import { Crowd } from './crowd.js';
import { RehearsalController } from './rehearsal.controller.js';
import { RoomQueue } from './room-queue.js';

@Module({
  imports: [SalesModule, PeopleModule, OrdersModule, PaymentsModule, LineModule, RegionsModule, RoomModule],
  controllers: [RehearsalController],
  providers: [Crowd, RoomQueue],
  exports: [Crowd],
})
export class RehearsalModule {}
