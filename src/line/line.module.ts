import { Module } from '@nestjs/common';
import { BansModule } from '../bans/bans.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { RoomModule } from '../room/room.module.js';
import { SalesModule } from '../sales/sales.module.js';
import { Draws } from './draws.js';
import { Entries } from './entries.js';
import { LineServer } from './line-server.js';
import { AdminEntriesController, DrawController, EntryController } from './line.controller.js';

@Module({
  imports: [BansModule, SalesModule, RoomModule, OrdersModule],
  controllers: [EntryController, DrawController, AdminEntriesController],
  providers: [Entries, Draws, LineServer],
  exports: [Entries],
})
export class LineModule {}
