export interface ModelOrder {
  sku: string;
  quantity: number;
  status: 'pending_payment' | 'paid' | 'cancelled' | 'expired' | 'refunded';
  returned: number;
  restocked: number;
}

/** A purchase of one SKU is a cart of one. */
export interface ModelCart {
  buyerId: string;
  key?: string;
  orders: ModelOrder[];
  amount: number;
  checkoutAdjustment: number;
  checkoutReference?: string;
}

export interface ModelPayment {
  amount: number;
  refundedAmount: number;
  /** Null if it is applied, else why a refund is due. */
  reason: string | null;
  cart: ModelCart;
  bought: ModelOrder[];
}

export interface ModelItem {
  sku: string;
  price: number;
  stock?: number;
  stockOf?: string;
  group?: string;
  limitPerBuyer?: number;
}

export interface ModelSale {
  limitPerBuyer: number;
  groups: { id: string; limitPerBuyer: number }[];
  items: ModelItem[];
}

const unitsOf = (orders: ModelOrder[]) => orders.reduce((sum, order) => sum + order.quantity - order.returned, 0);
const wishOf = (orders: ModelOrder[]) => orders.map(({ sku, quantity }) => `${quantity} ${sku}`).join();

/** The rules of a live sale in their plainest form. It keeps no counters, and sums its orders for every answer. */
export class SaleModel {
  readonly carts: ModelCart[] = [];
  private readonly items: Map<string, ModelItem>;

  constructor(private readonly sale: ModelSale) {
    this.items = new Map(sale.items.map((item) => [item.sku, { ...item }]));
  }

  get orders(): ModelOrder[] {
    return this.carts.flatMap(({ orders }) => orders);
  }

  /** Of the item that holds this one's units. */
  stock(anySku: string) {
    const { sku, stock } = this.ownerOf(anySku);
    const orders = this.orders.filter((order) => this.ownerOf(order.sku).sku === sku);
    const unitsThat = (test: (order: ModelOrder) => boolean) => unitsOf(orders.filter(test));
    const total = orders.reduce((units, { returned, restocked }) => units - returned + restocked, stock!);
    const reserved = unitsThat((order) => order.status === 'pending_payment');
    const sold = unitsThat((order) => order.status === 'paid');
    return { sku, total, available: total - reserved - sold, reserved, sold };
  }

  /** The cart, new or replayed, or the code of the refusal. Something in it must have a price. */
  buy(buyerId: string, wanted: Record<string, number>, key?: string): ModelCart | string {
    const orders = Object.entries(wanted).map(([sku, quantity]): ModelOrder => ({
      sku,
      quantity,
      status: 'pending_payment',
      returned: 0,
      restocked: 0,
    }));
    const earlier = key && this.carts.find((cart) => cart.buyerId === buyerId && cart.key === key);
    if (earlier) return wishOf(earlier.orders) === wishOf(orders) ? earlier : 'idempotency_conflict';
    const amount = orders.reduce((sum, { sku, quantity }) => sum + this.items.get(sku)!.price * quantity, 0);
    const cart = { buyerId, key, orders, amount, checkoutAdjustment: 0 };
    const refusal = this.refusalOf(cart);
    if (!refusal) this.carts.push(cart);
    return refusal ?? cart;
  }

  /** One unit for a new account with the phone of a buyer who has had an order, whatever became of it. */
  buyWithTakenPhone(sku: string) {
    return this.stock(sku).available === 0 ? 'sold_out' : 'person';
  }

  adjust(sku: string, delta: number) {
    if (this.stock(sku).available + delta < 0) return 'insufficient_stock';
    this.items.get(sku)!.stock! += delta;
    return 201;
  }

  move({ orders }: ModelCart, status: ModelOrder['status']): void {
    for (const order of orders) order.status = status;
  }

  cancel(cart: ModelCart) {
    const { status } = cart.orders[0]!;
    if (status === 'paid' || status === 'refunded') return 'invalid_state';
    if (status === 'pending_payment') this.move(cart, 'cancelled');
    return 200;
  }

  checkOut(cart: ModelCart, reference: string, replaces?: string) {
    if (cart.orders[0]!.status !== 'pending_payment') return 'invalid_state';
    if (![undefined, reference, replaces].includes(cart.checkoutReference)) return 'in_checkout';
    cart.checkoutReference = reference;
    return 200;
  }

  /** With one total, as WeChat Pay reports it. */
  pay(cart: ModelCart, amount: number): ModelPayment {
    const reasons = {
      pending_payment: null,
      expired: this.refusalOf(cart) ? 'late' : null,
      cancelled: 'cancelled',
      paid: 'duplicate',
      refunded: 'duplicate',
    };
    const fits = amount === cart.amount + cart.checkoutAdjustment;
    const reason = fits ? reasons[cart.orders[0]!.status] : 'amount_mismatch';
    if (!reason) this.move(cart, 'paid');
    return { amount, refundedAmount: 0, reason, cart, bought: reason ? [] : cart.orders };
  }

  /** Of a payment that has bought nothing. */
  apply(payment: ModelPayment, cart: ModelCart) {
    const { status } = cart.orders[0]!;
    const canBuy = status === 'pending_payment' || (status === 'expired' && !this.refusalOf(cart));
    if (payment.refundedAmount > 0 || !canBuy) return 'invalid_state';
    this.move(cart, 'paid');
    Object.assign(payment, { reason: null, cart, bought: cart.orders });
    return 200;
  }

  /** Both numbers are totals. */
  takeBack(order: ModelOrder, quantity: number, restocked = 0): void {
    order.returned = Math.max(order.returned, quantity);
    order.restocked = Math.max(order.restocked, restocked);
    if (order.returned === order.quantity) order.status = 'refunded';
  }

  /** Whether it changed anything. */
  refund(payment: ModelPayment, total: number, named: ModelOrder[] | undefined, restock: boolean): boolean {
    const before = JSON.stringify(payment);
    payment.refundedAmount = Math.max(payment.refundedAmount, total);
    for (const order of payment.refundedAmount === payment.amount ? payment.bought : (named ?? [])) {
      this.takeBack(order, order.quantity);
    }
    for (const order of named ?? payment.bought) if (restock) order.restocked = order.returned;
    return JSON.stringify(payment) !== before;
  }

  private refusalOf({ buyerId, orders }: ModelCart): string | undefined {
    const held = this.carts
      .filter((cart) => cart.buyerId === buyerId)
      .flatMap((cart) => cart.orders.filter(({ status }) => status === 'pending_payment' || status === 'paid'));
    const passes = (limit = Infinity, counts: (item: ModelItem) => boolean) =>
      unitsOf([...held, ...orders].filter(({ sku }) => counts(this.items.get(sku)!))) > limit;
    if (
      passes(this.sale.limitPerBuyer, () => true) ||
      this.sale.groups.some(({ id, limitPerBuyer }) => passes(limitPerBuyer, ({ group }) => group === id)) ||
      this.sale.items.some(({ sku, limitPerBuyer }) => passes(limitPerBuyer, (item) => item.sku === sku))
    ) {
      return 'limit_reached';
    }
    if (orders.some(({ sku }) => this.stock(sku).available === 0)) return 'sold_out';
    const wantedOf = (sku: string) => unitsOf(orders.filter((order) => this.ownerOf(order.sku) === this.ownerOf(sku)));
    return orders.some(({ sku }) => this.stock(sku).available < wantedOf(sku)) ? 'insufficient_stock' : undefined;
  }

  private ownerOf(sku: string): ModelItem {
    return this.items.get(this.items.get(sku)!.stockOf ?? sku)!;
  }
}
