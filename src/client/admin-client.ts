import type * as api from './resources.js';
import type { Refusal, Result } from './results.js';
import type { RoomFigures } from './room-resources.js';
import type { SaleSummary } from './summary-resources.js';
import {
  backOffMs,
  type Call,
  type CallOptions,
  type ClientOptions,
  isPassing,
  type KeyedOptions,
  newKey,
  path,
  pause,
  Transport,
} from './transport.js';

const FEED_POLL_MS = 500;

type Filters<T, Names extends keyof T> = api.PageQuery & { [Name in Names]?: NonNullable<T[Name]> };

type ForBuyer = { buyerId: string; claims?: api.Claims };

type EditOptions = CallOptions & {
  /** The `etag` of `getSale`. If the sale has changed since, the edit is refused as `stale`. */
  ifMatch?: string;
};

function editCall({ ifMatch, ...options }: EditOptions = {}): Call {
  return ifMatch === undefined ? options : { ...options, headers: { 'if-match': ifMatch } };
}

/** What a shop's server does, with `ADMIN_TOKEN` or an admin key. Neither belongs in a storefront. */
export class AdminClient {
  private readonly transport: Transport;

  constructor(options: ClientOptions) {
    this.transport = new Transport(options);
  }

  /** Retried only if it has an `id`. A retry whose first attempt got through is told `already_exists`. */
  createSale(body: api.NewSale, options?: CallOptions): Promise<Result<api.Sale>> {
    return this.transport.call('POST', '/v1/admin/sales', { ...options, body, once: body.id === undefined });
  }

  listSales(query?: Filters<api.Sale, 'status' | 'test'>, options?: CallOptions): Promise<Result<api.Page<api.Sale>>> {
    return this.transport.call('GET', '/v1/admin/sales', { ...options, query });
  }

  getSale(saleId: string, options?: CallOptions): Promise<Result<api.Sale>> {
    return this.transport.call('GET', path`/v1/admin/sales/${saleId}`, options);
  }

  updateSale(saleId: string, body: api.SaleEdit, options?: EditOptions): Promise<Result<api.Sale>> {
    return this.transport.call('PATCH', path`/v1/admin/sales/${saleId}`, { ...editCall(options), body });
  }

  /** An unlisted test copy. Retried only if it has an `id`, like `createSale`. */
  rehearseSale(
    saleId: string,
    body: { id?: string; startsAt?: string } = {},
    options?: CallOptions,
  ): Promise<Result<api.Sale>> {
    const call = { ...options, body, once: body.id === undefined };
    return this.transport.call('POST', path`/v1/admin/sales/${saleId}/rehearsals`, call);
  }

  /** Into a test sale only. It is not retried. */
  sendCrowd(saleId: string, body: Partial<api.Crowd> = {}, options?: CallOptions): Promise<Result<api.Crowd>> {
    return this.transport.call('POST', path`/v1/admin/sales/${saleId}/crowd`, { ...options, body, once: true });
  }

  previewSaleDeletion(saleId: string, options?: CallOptions): Promise<Result<api.SaleDeletion>> {
    return this.transport.call('GET', path`/v1/admin/sales/${saleId}/deletion`, options);
  }

  deleteSale(saleId: string, options?: CallOptions): Promise<Result<void>> {
    return this.transport.call('DELETE', path`/v1/admin/sales/${saleId}`, options);
  }

  controlSale(saleId: string, action: 'pause' | 'resume' | 'end', options?: CallOptions): Promise<Result<api.Sale>> {
    return this.transport.call('POST', path`/v1/admin/sales/${saleId}/${action}`, options);
  }

  putItem(saleId: string, sku: string, body: Partial<api.NewItem>, options?: EditOptions): Promise<Result<api.Sale>> {
    return this.transport.call('PUT', path`/v1/admin/sales/${saleId}/items/${sku}`, { ...editCall(options), body });
  }

  deleteItem(saleId: string, sku: string, options?: EditOptions): Promise<Result<void>> {
    return this.transport.call('DELETE', path`/v1/admin/sales/${saleId}/items/${sku}`, editCall(options));
  }

  getStock(saleId: string, options?: CallOptions): Promise<Result<api.StockReading>> {
    return this.transport.call('GET', path`/v1/admin/sales/${saleId}/stock`, options);
  }

  adjustStock(
    saleId: string,
    body: api.NewStockAdjustment,
    options?: KeyedOptions,
  ): Promise<Result<api.StockAdjustment>> {
    const key = options?.key ?? newKey();
    return this.transport.call('POST', path`/v1/admin/sales/${saleId}/stock-adjustments`, { ...options, body, key });
  }

  /** Those that the sale has already are left as they are. All attempts carry one key, so they generate once. */
  addInvitations(saleId: string, body: api.NewInvitations, options?: KeyedOptions): Promise<Result<{ added: number }>> {
    const call = { ...options, body, key: options?.key ?? newKey(), timeoutMs: 120_000 };
    return this.transport.call('POST', path`/v1/admin/sales/${saleId}/invitations`, call);
  }

  listInvitations(
    saleId: string,
    query?: api.PageQuery,
    options?: CallOptions,
  ): Promise<Result<api.Page<api.Invitation>>> {
    return this.transport.call('GET', path`/v1/admin/sales/${saleId}/invitations`, { ...options, query });
  }

  deleteInvitation(saleId: string, invitationId: string, options?: CallOptions): Promise<Result<void>> {
    return this.transport.call('DELETE', path`/v1/admin/sales/${saleId}/invitations/${invitationId}`, options);
  }

  getRoomFigures(saleId: string, options?: CallOptions): Promise<Result<RoomFigures>> {
    return this.transport.call('GET', path`/v1/admin/sales/${saleId}/room`, options);
  }

  getSaleSummary(saleId: string, options?: CallOptions): Promise<Result<SaleSummary>> {
    return this.transport.call('GET', path`/v1/admin/sales/${saleId}/summary`, options);
  }

  auditSale(saleId: string, options?: CallOptions): Promise<Result<api.AuditReport>> {
    return this.transport.call('GET', path`/v1/admin/sales/${saleId}/audit`, options);
  }

  listFollowers(saleId: string, query?: api.PageQuery, options?: CallOptions): Promise<Result<api.Page<api.Follower>>> {
    return this.transport.call('GET', path`/v1/admin/sales/${saleId}/followers`, { ...options, query });
  }

  announce(saleId: string, text: string, options?: KeyedOptions): Promise<Result<api.InboxMessage>> {
    const call = { ...options, body: { text }, key: options?.key ?? newKey() };
    return this.transport.call('POST', path`/v1/admin/sales/${saleId}/announcements`, call);
  }

  listEntries(saleId: string, query?: api.PageQuery, options?: CallOptions): Promise<Result<api.Page<api.Entry>>> {
    return this.transport.call('GET', path`/v1/admin/sales/${saleId}/entries`, { ...options, query });
  }

  /** Takes a waiting entry out of the line. This is final: its buyer can no longer enter or buy in the sale. */
  removeEntry(saleId: string, buyerId: string, options?: CallOptions): Promise<Result<api.Entry>> {
    return this.transport.call('DELETE', path`/v1/admin/sales/${saleId}/entries/${buyerId}`, options);
  }

  /** All attempts carry one key, so they buy once. */
  buy(saleId: string, body: api.NewOrder & ForBuyer, options?: KeyedOptions): Promise<Result<api.Order>> {
    const key = options?.key ?? newKey();
    return this.transport.call('POST', path`/v1/admin/sales/${saleId}/orders`, { ...options, body, key });
  }

  buyCart(saleId: string, body: api.NewCart & ForBuyer, options?: KeyedOptions): Promise<Result<api.Cart>> {
    const key = options?.key ?? newKey();
    return this.transport.call('POST', path`/v1/admin/sales/${saleId}/carts`, { ...options, body, key });
  }

  getCart(cartId: string, options?: CallOptions): Promise<Result<api.Cart>> {
    return this.transport.call('GET', path`/v1/admin/carts/${cartId}`, options);
  }

  listOrders(
    query?: Filters<api.Order, 'saleId' | 'buyerId' | 'sku' | 'status' | 'cartId' | 'test'> & api.Period,
    options?: CallOptions,
  ): Promise<Result<api.Page<api.Order>>> {
    return this.transport.call('GET', '/v1/admin/orders', { ...options, query });
  }

  getOrder(orderId: string, options?: CallOptions): Promise<Result<api.OrderDetails>> {
    return this.transport.call('GET', path`/v1/admin/orders/${orderId}`, options);
  }

  updateOrder(
    orderId: string,
    body: Partial<Pick<api.Order, 'expiresAt' | 'metadata' | 'checkoutAdjustment'>>,
    options?: CallOptions,
  ): Promise<Result<api.Order>> {
    return this.transport.call('PATCH', path`/v1/admin/orders/${orderId}`, { ...options, body });
  }

  cancelOrder(
    orderId: string,
    { reason, ...options }: CallOptions & { reason?: string } = {},
  ): Promise<Result<api.Order>> {
    return this.transport.call('POST', path`/v1/admin/orders/${orderId}/cancel`, {
      ...options,
      body: reason === undefined ? undefined : { reason },
    });
  }

  /** All attempts carry one key, so they leave the orders made since the first. Each waits up to five minutes. */
  cancelUnpaid(
    saleId: string,
    body: { reason: string; sku?: string },
    options?: KeyedOptions,
  ): Promise<Result<{ cancelled: number }>> {
    const call = { ...options, body, key: options?.key ?? newKey(), timeoutMs: 300_000 };
    return this.transport.call('POST', path`/v1/admin/sales/${saleId}/cancel-unpaid`, call);
  }

  /** Binds an order or its cart to one checkout of the store. Call it again just before you charge. */
  startCheckout(orderId: string, body: api.NewCheckout, options?: CallOptions): Promise<Result<api.Checkout>> {
    return this.transport.call('POST', path`/v1/admin/orders/${orderId}/checkout`, { ...options, body });
  }

  /** A success may still be a refund due: look at its `status`. */
  recordPayment(orderId: string, body: api.NewPayment, options?: CallOptions): Promise<Result<api.PaymentWithOrder>> {
    return this.transport.call('POST', path`/v1/admin/orders/${orderId}/payments`, { ...options, body });
  }

  /** Records a full or partial refund that the shop has made. It moves no money. */
  recordRefund(
    paymentId: string,
    body: api.Refund = {},
    options?: KeyedOptions,
  ): Promise<Result<api.PaymentWithOrder>> {
    const key = options?.key ?? newKey();
    return this.transport.call('POST', path`/v1/admin/payments/${paymentId}/refund`, { ...options, body, key });
  }

  /** Lets a refund due buy its own order, or another of its sale. Any difference becomes its `adjustment`. */
  applyPayment(
    paymentId: string,
    body: { orderId?: string } = {},
    options?: CallOptions,
  ): Promise<Result<api.PaymentWithOrder>> {
    return this.transport.call('POST', path`/v1/admin/payments/${paymentId}/apply`, { ...options, body });
  }

  listPayments(
    query?: Filters<api.Payment, 'saleId' | 'status' | 'provider' | 'reason' | 'reference' | 'test'> &
      api.Period & { buyerId?: string; withRefunds?: boolean },
    options?: CallOptions,
  ): Promise<Result<api.Page<api.Payment>>> {
    return this.transport.call('GET', '/v1/admin/payments', { ...options, query });
  }

  /** For a provider that does not report disputes itself. `amount` is by default as before, or else the whole. */
  recordDispute(
    paymentId: string,
    body: Pick<api.Dispute, 'status'> & Partial<api.Dispute>,
    options?: CallOptions,
  ): Promise<Result<api.PaymentWithOrder>> {
    return this.transport.call('PUT', path`/v1/admin/payments/${paymentId}/dispute`, { ...options, body });
  }

  /** One row for each movement of money, oldest first. */
  listStatement(
    query?: Filters<api.Payment, 'saleId' | 'provider' | 'test'> & api.Period,
    options?: CallOptions,
  ): Promise<Result<api.Page<api.StatementRow>>> {
    return this.transport.call('GET', '/v1/admin/statement', { ...options, query });
  }

  listEvents(
    query?: api.FeedQuery,
    options?: CallOptions,
  ): Promise<Result<{ data: api.FeedEvent[]; nextCursor: string }>> {
    return this.transport.call('GET', '/v1/admin/events', { ...options, query });
  }

  /**
   * Hands over each event once, in order, through outages, until the signal aborts or the service refuses for good.
   * To go on after a restart, give the id of the last event handled as `cursor`.
   */
  async watchEvents(
    onEvent: (event: api.FeedEvent) => unknown,
    { signal, ...query }: api.FeedQuery & CallOptions = {},
  ): Promise<Refusal | undefined> {
    while (!signal?.aborted) {
      const page = await this.listEvents(query, { signal }).catch((error: unknown) => {
        if (!signal?.aborted) throw error;
      });
      if (!page) break;
      if (!page.ok) {
        if (!isPassing(page)) return page;
        await pause(backOffMs(0, page), signal);
        continue;
      }
      for (const event of page.data.data) if (!signal?.aborted) await onEvent(event);
      query.cursor = page.data.nextCursor;
      if (page.data.data.length === 0) await pause(FEED_POLL_MS, signal);
    }
    return undefined;
  }

  /** The secret is in this reply only. */
  createWebhook(
    body: { url: string; types?: api.FeedEvent['type'][]; concurrency?: number; test?: boolean },
    options?: KeyedOptions,
  ): Promise<Result<api.Webhook & { secret: string }>> {
    return this.transport.call('POST', '/v1/admin/webhooks', { ...options, body, key: options?.key ?? newKey() });
  }

  listWebhooks(query?: api.PageQuery, options?: CallOptions): Promise<Result<api.Page<api.ListedWebhook>>> {
    return this.transport.call('GET', '/v1/admin/webhooks', { ...options, query });
  }

  deleteWebhook(webhookId: string, options?: CallOptions): Promise<Result<void>> {
    return this.transport.call('DELETE', path`/v1/admin/webhooks/${webhookId}`, options);
  }

  listDeliveries(
    webhookId: string,
    query?: Filters<api.Delivery, 'status'> & { failing?: true },
    options?: CallOptions,
  ): Promise<Result<api.Page<api.Delivery>>> {
    return this.transport.call('GET', path`/v1/admin/webhooks/${webhookId}/deliveries`, { ...options, query });
  }

  /** Sends all that is pending or failed, now. */
  retryWebhook(webhookId: string, options?: CallOptions): Promise<Result<{ retried: number }>> {
    return this.transport.call('POST', path`/v1/admin/webhooks/${webhookId}/retry`, options);
  }

  retryDelivery(webhookId: string, deliveryId: string, options?: CallOptions): Promise<Result<api.Delivery>> {
    return this.transport.call('POST', path`/v1/admin/webhooks/${webhookId}/deliveries/${deliveryId}/retry`, options);
  }

  /** What `eraseBuyer` would erase. */
  getBuyer(buyerId: string, options?: CallOptions): Promise<Result<api.Buyer>> {
    return this.transport.call('GET', path`/v1/admin/buyers/${buyerId}`, options);
  }

  /** For good. It needs `ADMIN_TOKEN`. */
  eraseBuyer(buyerId: string, options?: CallOptions): Promise<Result<void>> {
    return this.transport.call('DELETE', path`/v1/admin/buyers/${buyerId}`, options);
  }

  /** Any other JSON route. Only a POST is not retried. */
  request<T>(
    method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE',
    route: `/${string}`,
    options?: CallOptions & { query?: object; body?: unknown },
  ): Promise<Result<T>> {
    return this.transport.call(method, route, { ...options, once: method === 'POST' });
  }
}
