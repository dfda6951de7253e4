import { Controller, Delete, Get, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoutes, NeedsRole } from '../auth/admin.guard.js';
import { Settings } from '../config/settings.js';
import { Operation } from '../http/operation.js';
import { type Page, PageQuery } from '../http/paging.js';
import { Problem } from '../http/problem.js';
import { IdParam, JsonBody, QueryOf } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { EVENT_TYPES } from '../ledger/records/changes.js';
import { hasPrivateHost } from './addresses.js';
import { DeliveryLog, type DeliveryView } from './delivery-log.js';
import { DELIVERY_STATUSES, DeliveriesQuery, NewWebhook } from './webhook.dto.js';
import { Webhooks, type WebhookView } from './webhooks.js';

const NO_WEBHOOK = Problem.notFound('webhook');

const WEBHOOK_FIELDS = {
  id: schema.text,
  url: schema.text,
  types: { ...schema.nullable(schema.listOf(schema.choice(EVENT_TYPES))), description: 'Null for every type.' },
  active: { ...schema.boolean, description: 'False once the endpoint has answered 410.' },
  createdAt: schema.time,
};

const DELIVERY_SCHEMA = schema.named(
  'Delivery',
  schema.object({
    id: schema.text,
    eventId: { ...schema.text, description: 'Sent as `webhook-id`.' },
    type: schema.choice(EVENT_TYPES),
    status: schema.choice(DELIVERY_STATUSES),
    attempts: schema.integer,
    responseStatus: { ...schema.nullable(schema.integer), description: 'Of the last attempt.' },
    error: { ...schema.nullable(schema.text), description: 'Why the last attempt failed.' },
    createdAt: schema.time,
    lastAttemptAt: schema.nullable(schema.time),
    nextAttemptAt: schema.nullable(schema.time),
  }),
);

const WebhookId = (): ParameterDecorator => IdParam('webhookId', 'webhook');

@ApiTags('Admin: events')
@AdminRoutes()
@NeedsRole('owner')
@Controller('v1/admin/webhooks')
export class WebhooksController {
  constructor(
    private readonly webhooks: Webhooks,
    private readonly deliveries: DeliveryLog,
    private readonly settings: Settings,
  ) {}

  @Post()
  @Operation({
    id: 'createWebhook',
    summary: 'Adds an endpoint, which gets the events from now on',
    description:
      'Each event is posted as it stands in the feed, at least once, in the Standard Webhooks form. Only this reply holds the `secret`.',
    status: 201,
    reply: schema.named('WebhookWithSecret', schema.object({ ...WEBHOOK_FIELDS, secret: schema.text })),
    refusals: ['invalid_state'],
  })
  create(@JsonBody(NewWebhook) { url, types }: NewWebhook): Promise<WebhookView & { secret: string }> {
    if (!this.settings.webhookAllowPrivate && hasPrivateHost(new URL(url))) {
      throw Problem.invalidField('url', 'must not be a private or loopback address, unless WEBHOOK_ALLOW_PRIVATE=true');
    }
    return this.webhooks.create(url, types ? [...new Set(types)] : null);
  }

  @Get()
  @Operation({
    id: 'listWebhooks',
    summary: 'Endpoints, newest first',
    reply: schema.pageSchema(schema.named('Webhook', schema.object(WEBHOOK_FIELDS))),
  })
  list(@QueryOf(PageQuery) query: PageQuery): Promise<Page<WebhookView>> {
    return this.webhooks.list(query);
  }

  @Delete(':webhookId')
  @Operation({ id: 'deleteWebhook', summary: 'Deletes an endpoint and its deliveries', status: 204 })
  async delete(@WebhookId() webhookId: string): Promise<void> {
    if (!(await this.webhooks.delete(webhookId))) throw NO_WEBHOOK;
  }

  @Get(':webhookId/deliveries')
  @Operation({
    id: 'listDeliveries',
    summary: "An endpoint's deliveries, newest first",
    reply: schema.pageSchema(DELIVERY_SCHEMA),
  })
  async listDeliveries(
    @WebhookId() webhookId: string,
    @QueryOf(DeliveriesQuery) query: DeliveriesQuery,
  ): Promise<Page<DeliveryView>> {
    if (!(await this.webhooks.find(webhookId))) throw NO_WEBHOOK;
    return this.deliveries.list(webhookId, query);
  }

  @Post(':webhookId/deliveries/:deliveryId/retry')
  @Operation({
    id: 'retryDelivery',
    summary: 'Sends a delivery again now, whatever became of it',
    description: 'An endpoint that a 410 turned off is turned on again, and gets the events that it missed.',
    reply: DELIVERY_SCHEMA,
  })
  async retry(
    @WebhookId() webhookId: string,
    @IdParam('deliveryId', 'delivery') deliveryId: string,
  ): Promise<DeliveryView> {
    const delivery = await this.deliveries.retry(webhookId, deliveryId);
    if (!delivery) throw Problem.notFound('delivery');
    await this.webhooks.setActive(webhookId, true);
    return delivery;
  }
}
