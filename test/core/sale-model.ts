export interface ModelOrder {
  buyerId: string;
  sku: string;
  quantity: number;
  key?: string;
  status: 'pending_payment' | 'paid' | 'cancelled' | 'expired' | 'refunded';
  restocked?: boolean;
}

interface Item {
  sku: string;
  stock: number;
  limitPerBuyer: number | null;
}

/** The rules of a live sale in their plainest form. It keeps no counters, and sums its orders for every answer. */
export class SaleModel {
  readonly orders: ModelOrder[] = [];
  /** For each payment, the order that it paid for, if it did. */
  private readonly payments: (ModelOrder | undefined)[] = [];
  private readonly items: Map<string, Item>;

  constructor(
    private readonly limitPerBuyer: number,
    items: Item[],
  ) {
    this.items = new Map(items.map((item) => [item.sku, { ...item }]));
  }

  stock(sku: string) {
    const unitsThat = (test: (order: ModelOrder) => boolean) => this.units((order) => order.sku === sku && test(order));
    const total = this.items.get(sku)!.stock - unitsThat((order) => order.status === 'refunded' && !order.restocked);
    const reserved = unitsThat((order) => order.status === 'pending_payment');
    const sold = unitsThat((order) => order.status === 'paid');
    return { sku, total, available: total - reserved - sold, reserved, sold };
  }

  /** The order, new or replayed, or the code of the refusal. */
  buy(buyerId: string, sku: string, quantity: number, key?: string): ModelOrder | string {
    const earlier = key && this.orders.find((order) => order.buyerId === buyerId && order.key === key);
    if (earlier) return earlier.sku === sku && earlier.quantity === quantity ? earlier : 'idempotency_conflict';
    const order: ModelOrder = { buyerId, sku, quantity, key, status: 'pending_payment' };
    const refusal = this.refusalOf(order);
    if (!refusal) this.orders.push(order);
    return refusal ?? order;
  }

  adjust(sku: string, delta: number) {
    if (this.stock(sku).available + delta < 0) return 'insufficient_stock';
    this.items.get(sku)!.stock += delta;
    return 201;
  }

  cancel(order: ModelOrder) {
    if (order.status === 'paid' || order.status === 'refunded') return 'invalid_state';
    if (order.status === 'pending_payment') order.status = 'cancelled';
    return 200;
  }

  /** Null if the payment is applied, else why a refund is due. */
  pay(order: ModelOrder): string | null {
    const reason = {
      pending_payment: null,
      expired: this.refusalOf(order) ? 'late' : null,
      cancelled: 'cancelled',
      paid: 'duplicate',
      refunded: 'duplicate',
    }[order.status];
    this.payments.push(reason ? undefined : order);
    if (!reason) order.status = 'paid';
    return reason;
  }

  refund(paymentIndex: number, restock: boolean): void {
    const order = this.payments[paymentIndex];
    if (!order) return;
    order.status = 'refunded';
    order.restocked ||= restock;
  }

  private refusalOf({ buyerId, sku, quantity }: ModelOrder): string | undefined {
    const holds = (order: ModelOrder) =>
      order.buyerId === buyerId && ['pending_payment', 'paid'].includes(order.status);
    const itemLimit = this.items.get(sku)!.limitPerBuyer ?? Infinity;
    if (this.units(holds) + quantity > this.limitPerBuyer) return 'limit_reached';
    if (this.units((order) => holds(order) && order.sku === sku) + quantity > itemLimit) return 'limit_reached';
    const { available } = this.stock(sku);
    if (available < quantity) return available === 0 ? 'sold_out' : 'insufficient_stock';
    return undefined;
  }

  private units(test: (order: ModelOrder) => boolean): number {
    return this.orders.filter(test).reduce((sum, order) => sum + order.quantity, 0);
  }
}
