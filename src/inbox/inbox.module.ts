import { Module } from '@nestjs/common';
import { AdminAnnouncementsController, InboxController } from './inbox.controller.js';
import { FollowersController } from './followers.controller.js';
import { Follows } from './follows.js';
import { OrderMessages } from './order-messages.js';
import { SaleMessages } from './sale-messages.js';
import { Streams } from './streams.js';

@Module({
  controllers: [InboxController, AdminAnnouncementsController, FollowersController],
  providers: [Follows, OrderMessages, SaleMessages, Streams],
})
export class InboxModule {}
