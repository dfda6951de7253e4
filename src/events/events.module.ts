import { Module } from '@nestjs/common';
import { DeliveryLog } from './delivery-log.js';
import { DeliveryQueue } from './delivery-queue.js';
import { FeedController } from './feed.controller.js';
import { WebhookJobs } from './webhook-jobs.js';
import { WebhookSender } from './webhook-sender.js';
import { WebhooksController } from './webhooks.controller.js';
import { Webhooks } from './webhooks.js';

@Module({
  controllers: [FeedController, WebhooksController],
  providers: [Webhooks, DeliveryQueue, DeliveryLog, WebhookSender, WebhookJobs],
  exports: [WebhookJobs],
})
export class EventsModule {}
