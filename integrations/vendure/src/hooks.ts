// Where the plugin enters Vendure's checkout. For an ordinary line, each hook only passes on to the shop's own.
import {
  type ConfigService,
  type FulfillmentHandler,
  type Injector,
  type OrderInterceptor,
  type OrderItemPriceCalculationStrategy,
  type OrderProcess,
  type OrderState,
  type PaymentMethodHandler,
  type RuntimeVendureConfig,
  StockLevelService,
  type StockLocationStrategy,
} from '@vendure/core';
import { Carts } from './checkout/carts.js';
import { Checks } from './checkout/checks.js';
import { Prices, QUANTITY_IS_FIXED } from './checkout/prices.js';
import { Database, WON_FIELD, wonIdIn } from './database.js';
import { Shipping } from './reports/shipping.js';
import { SetAside } from './stock/set-aside.js';

let services: Injector;
const wrappers = new WeakSet<object>();

/** The same object with some methods replaced. Its others, `init` and `destroy` among them, run on the object itself. */
function wrap<T extends object>(own: T, methods: Partial<T>): T {
  // A process may bootstrap Vendure twice with one configuration.
  if (wrappers.has(own)) return own;
  const wrapper = new Proxy(own, {
    get(_, name) {
      if (Object.hasOwn(methods, name)) return methods[name as keyof T];
      const value: unknown = own[name as keyof T];
      return typeof value === 'function' && name !== 'constructor' ? value.bind(own) : value;
    },
  });
  wrappers.add(wrapper);
  return wrapper;
}

const orderProcess: OrderProcess<OrderState> = {
  init(injector) {
    services = injector;
  },
  onTransitionStart: (_, toState, { ctx, order }) =>
    toState === 'ArrangingPayment' ? services.get(Checks).beforeArrangingPayment(ctx, order) : undefined,
};

const interceptor: OrderInterceptor = {
  willAddItemToOrder(ctx, _, { customFields }) {
    if (wonIdIn(customFields) && !services.get(Carts).adding.has(ctx)) return 'Use addFlashsaleOrder for this item.';
    return undefined;
  },
  async willAdjustOrderLine(ctx, order, { orderLine, quantity }) {
    if (!wonIdIn(orderLine.customFields) || quantity === 0) return undefined;
    if (quantity !== orderLine.quantity) return QUANTITY_IS_FIXED;
    // Only another custom field changes, but Vendure checks the stock again.
    await services.get(SetAside).lend(ctx, await services.get(Database).wonLines(ctx, order.id));
    return undefined;
  },
};

function withSalePrices(own: OrderItemPriceCalculationStrategy): OrderItemPriceCalculationStrategy {
  return wrap(own, {
    async calculateUnitPrice(ctx, variant, customFields, order, quantity) {
      const id = wonIdIn(customFields);
      const price = id && (await services.get(Prices).ofWonLine(ctx, order, id, variant, quantity));
      return price || own.calculateUnitPrice(ctx, variant, customFields, order, quantity);
    },
  });
}

function withSaleStock(own: StockLocationStrategy): StockLocationStrategy {
  return wrap(own, {
    getAvailableStock: (ctx, variantId, levels) =>
      own.getAvailableStock(ctx, variantId, services.get(SetAside).levelsSeenIn(ctx, levels)),
    async forAllocation(ctx, locations, line, quantity) {
      const allocate = (): ReturnType<typeof own.forAllocation> => own.forAllocation(ctx, locations, line, quantity);
      const id = wonIdIn(line.customFields);
      const lines = id ? await services.get(Database).wonLines(ctx, line.order.id) : [];
      const won = lines.find(({ flashsaleOrderId }) => flashsaleOrderId === id);
      if (!won) return allocate();
      // Vendure has locked only the tracked ones, and two carts must not wait for each other.
      const variantIds = lines.map(({ variantId }) => variantId);
      await services
        .get(StockLevelService)
        .lockStockLevelsForVariants(ctx, variantIds, { includeUntrackedVariants: true });
      return services.get(SetAside).changeLine(ctx, won, { isAllocated: true }, allocate);
    },
  });
}

/** Vendure has no hook of its own between `ArrangingPayment` and the charge. */
function withLastCheck(own: PaymentMethodHandler): PaymentMethodHandler {
  return wrap(own, {
    async createPayment(ctx, order, amount, ...rest) {
      const errorMessage = await services.get(Checks).beforeCharging(ctx, order);
      if (errorMessage) return { amount, state: 'Declined', errorMessage, method: own.code, metadata: {} };
      return own.createPayment(ctx, order, amount, ...rest);
    },
  });
}

/** A fulfillment process would be asked too late, when the handler has already booked the parcel. */
function withShippingCheck(own: FulfillmentHandler): FulfillmentHandler {
  return wrap(own, {
    async createFulfillment(ctx, orders, lines, args) {
      const lineIds = lines.filter(({ quantity }) => quantity > 0).map(({ orderLineId }) => orderLineId);
      await services.get(Shipping).assertPaid(ctx, lineIds);
      return own.createFulfillment(ctx, orders, lines, args);
    },
  });
}

export function addHooks(config: RuntimeVendureConfig): RuntimeVendureConfig {
  const { customFields, orderOptions, catalogOptions, paymentOptions, shippingOptions } = config;
  const otherFields = customFields.OrderLine.filter(({ name }) => name !== WON_FIELD);
  // Internal, so that no input of either API can set it.
  customFields.OrderLine = [...otherFields, { name: WON_FIELD, type: 'string', length: 20, internal: true }];
  // First, so that it runs before Vendure's own stock check.
  orderOptions.process = [...new Set([orderProcess, ...orderOptions.process])];
  orderOptions.orderInterceptors = [...new Set([interceptor, ...orderOptions.orderInterceptors])];
  orderOptions.orderItemPriceCalculationStrategy = withSalePrices(orderOptions.orderItemPriceCalculationStrategy);
  catalogOptions.stockLocationStrategy = withSaleStock(catalogOptions.stockLocationStrategy);
  paymentOptions.paymentMethodHandlers = paymentOptions.paymentMethodHandlers.map(withLastCheck);
  shippingOptions.fulfillmentHandlers = shippingOptions.fulfillmentHandlers.map(withShippingCheck);
  return config;
}

/** Stops the boot of a shop in which a promise would not hold. */
export function assertHooked(
  config: Pick<ConfigService, 'orderOptions' | 'catalogOptions' | 'paymentOptions' | 'shippingOptions'>,
): void {
  const { orderOptions, catalogOptions, paymentOptions, shippingOptions } = config;
  const wrapped = [
    orderOptions.orderItemPriceCalculationStrategy,
    catalogOptions.stockLocationStrategy,
    ...paymentOptions.paymentMethodHandlers,
    ...shippingOptions.fulfillmentHandlers,
  ];
  const isListed = orderOptions.process[0] === orderProcess && orderOptions.orderInterceptors.includes(interceptor);
  if (!isListed || !wrapped.every((one) => wrappers.has(one))) {
    throw new Error('FlashsalePlugin must come last in `plugins`, because a later one has changed the checkout.');
  }
  if (orderOptions.orderSellerStrategy.splitOrder) {
    throw new Error('FlashsalePlugin does not work in a marketplace whose orderSellerStrategy splits orders.');
  }
}
