import { Controller, Delete, Get, Post, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { noteActivity } from '../auth/admin-keys/activity-details.js';
import { AdminRoutes, NeedsRole } from '../auth/admin.guard.js';
import { Settings } from '../config/settings.js';
import { markReplayed } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import { type Page, PageQuery } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { IdParam, JsonBody, QueryOf, retryKeyOf } from '../http/request.js';
import * as schema from '../http/schemas.js';
import { EVENT_TYPES } from '../ledger/records/changes.js';
import { hasPrivateHost } from './addresses.js';
import { ERROR_CODES } from './delivery-errors.js';
import { type Backlog, DeliveryLog, type DeliveryView, MAX_COUNTED } from './delivery-log.js';
import { DEFAULT_CONCURRENCY, DELIVERY_STATUSES, DeliveriesQuery, NewWebhook } from './webhook.dto.js';
import { Webhooks, type WebhookView } from './webhooks.js';

const NO_WEBHOOK = Problem.notFound('webhook');
const TURNS_ON = 'An endpoint that a 410 turned off is turned on again, and gets the events that it missed.';

const WEBHOOK_FIELDS = {
  id: schema.text,
  url: schema.text,
  types: {
    ...schema.nullable(schema.listOf(schema.choice(EVENT_TYPES))),
    description: 'Null for every type but `stock.moved`, `sale.started` and `entry.lost`.',
  },
  concurrency: { ...schema.integer, description: 'The most requests at once.' },
  test: { ...schema.boolean, description: 'Whether it gets the events of test sales in place of the real ones.' },
  active: { ...schema.boolean, description: 'False once the endpoint has answered 410.' },
  createdAt: schema.time,
};

const ERROR_CODE = { ...schema.nullable(schema.choice(ERROR_CODES)), description: 'Stable, unlike `error`.' };

const WEBHOOK_SCHEMA = schema.named(
  'Webhook',
  schema.object({
    ...WEBHOOK_FIELDS,
    undelivered: { ...schema.integer, description: `Pending and failed deliveries, counted up to ${MAX_COUNTED}.` },
    error: { ...schema.nullable(schema.text), description: 'Why one of those failed. Null if none has.' },
    errorCode: ERROR_CODE,
    responseStatus: { ...schema.nullable(schema.integer), description: 'Of that failure.' },
  }),
);

const DELIVERY_SCHEMA = schema.named(
  'Delivery',
  schema.object({
    id: schema.text,
    eventId: { ...schema.text, description: 'Sent as `webhook-id`.' },
    type: schema.choice(EVENT_TYPES),
    orderId: { ...schema.nullable(schema.text), description: 'The order that the event, or its payment, names.' },
    status: schema.choice(DELIVERY_STATUSES),
    attempts: schema.integer,
    responseStatus: { ...schema.nullable(schema.integer), description: 'Of the last attempt.' },
    error: { ...schema.nullable(schema.text), description: 'Why the last attempt failed.' },
    errorCode: ERROR_CODE,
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
      'Each event is posted as it stands in the feed, at least once, in the Standard Webhooks form. Only this reply and its replays hold the `secret`.',
    status: 201,
    reply: schema.named('WebhookWithSecret', schema.object({ ...WEBHOOK_FIELDS, secret: schema.text })),
    retryKey: 'optional',
    refusals: ['invalid_state', 'idempotency_conflict'],
  })
  async create(
    @JsonBody(NewWebhook) { url, types, concurrency = DEFAULT_CONCURRENCY, test = false }: NewWebhook,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<WebhookView & { secret: string }> {
    if (!this.settings.webhookAllowPrivate && hasPrivateHost(new URL(url))) {
      const message = 'must not be a private or loopback address, unless WEBHOOK_ALLOW_PRIVATE=true';
      throw Problem.invalidField('url', message, 'private_address');
    }
    const options = { url, types: types ? [...new Set(types)] : null, concurrency, test };
    const { webhook, isReplay } = await this.webhooks.create(options, retryKeyOf(request));
    markReplayed(reply, isReplay);
    return webhook;
  }

  @Get()
  @Operation({
    id: 'listWebhooks',
    summary: 'Endpoints, newest first',
    reply: schema.pageSchema(WEBHOOK_SCHEMA),
  })
  async list(@QueryOf(PageQuery) query: PageQuery): Promise<Page<WebhookView & Backlog>> {
    const page = await this.webhooks.list(query);
    const data = [];
    // In turn, since a hundred at once would take the pool from the payments.
    for (const webhook of page.data) data.push({ ...webhook, ...(await this.deliveries.backlogOf(webhook.id)) });
    return { ...page, data };
  }

  @Delete(':webhookId')
  @Operation({ id: 'deleteWebhook', summary: 'Deletes an endpoint and its deliveries', status: 204 })
  async delete(@WebhookId() webhookId: string, @Req() request: FastifyRequest): Promise<void> {
    const webhook = await this.webhooks.find(webhookId);
    if (!webhook || !(await this.webhooks.delete(webhookId))) throw NO_WEBHOOK;
    noteActivity(request, { url: webhook.url });
  }

  @Post(':webhookId/retry')
  @Operation({
    id: 'retryWebhook',
    summary: 'Sends all that is pending or failed again now',
    description: TURNS_ON,
    reply: schema.object({ retried: { ...schema.integer, description: 'How many deliveries are due now.' } }),
  })
  async retryAll(
    @WebhookId() webhookId: string,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<{ retried: number }> {
    const webhook = await this.webhooks.find(webhookId);
    if (!webhook) throw NO_WEBHOOK;
    const retried = await this.deliveries.retryUndelivered(webhookId);
    await this.webhooks.setActive(webhookId, true);
    markReplayed(reply, retried === 0 && webhook.active);
    noteActivity(request, { url: webhook.url, retried });
    return { retried };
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
    description: TURNS_ON,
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
