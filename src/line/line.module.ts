import { Module } from '@nestjs/common';
import { BansModule } from '../bans/bans.module.js';
import { OrdersModule } from '../orders/orders.module.js';
import { RoomModule } from '../room/room.module.js';
import { SalesModule } from '../sales/sales.module.js';
import { Draws } from './draws.js';
import { Entries } from './entries.js';
import { LineServer } from './line-server.js';
import { AdminEntriesController, DrawController, EntryController, NewEntryController } from './line.controller.js';
import { NewEntries } from './new-entries.js';

@Module({
  imports: [BansModule, SalesModule, RoomModule, OrdersModule],
  controllers: [NewEntryController, EntryController, DrawController, AdminEntriesController],
  providers: [NewEntries, Entries, Draws, LineServer],
  exports: [NewEntries],
})
export class LineModule {}
