import type { DeclaredOperation } from './operations.js';

// A request for each operation that works on the demo. Left to itself, Swagger UI makes one from each field's bounds.

export interface Example {
  body?: unknown;
  /** Values of parameters, by name. */
  values?: Record<string, string | number>;
  /** For a parameter that is an id, the operation whose reply has it. */
  ids?: Record<string, string>;
  /** Operations that make what this one needs. */
  after?: string[];
}

const VALUES: Record<string, string> = { saleId: 'demo', sku: 'CASE-1', buyerId: 'mallory' };
const IDS: Record<string, string> = {
  orderId: 'buy',
  cartId: 'buyCart',
  paymentId: 'recordPayment',
  webhookId: 'createWebhook',
  deliveryId: 'listDeliveries',
};

const PURCHASE = { sku: 'PHONE-1', quantity: 1 };
const CART = { items: [PURCHASE, { sku: 'EARBUDS-1', quantity: 1 }] };
const SHANGHAI = { values: { id: 'shanghai' } };
// The demo's sale has no draw, and must outlive a try of these.
const NEW_SALE = { ids: { saleId: 'createSale' } };
const ROOM = { values: { saleId: 'demo-room' } };

const EXAMPLES: Record<string, Example> = {
  createKey: { body: { name: 'Night shift', role: 'viewer' } },
  revokeKey: { ids: { id: 'createKey' } },
  banBuyer: { body: { reason: 'Resells' } },
  liftBan: { after: ['banBuyer'] },
  findRegions: { values: { lat: 31.23, lng: 121.47 } },
  putRegion: {
    ...SHANGHAI,
    body: {
      type: 'Polygon',
      coordinates: [
        [
          [121, 30.7],
          [122, 30.7],
          [121.5, 31.9],
          [121, 30.7],
        ],
      ],
    },
  },
  getRegion: { ...SHANGHAI, after: ['putRegion'] },
  deleteRegion: { ...SHANGHAI, after: ['putRegion'] },
  createSale: {
    body: {
      title: 'Double 11',
      currency: 'CNY',
      startsAt: '2040-11-11T00:00:00+08:00',
      endsAt: '2040-11-12T00:00:00+08:00',
      line: 'draw',
      items: [{ sku: 'PHONE-1', title: 'Phone', price: 99_900, stock: 100 }],
    },
  },
  updateSale: { body: { carts: true } },
  endSale: NEW_SALE,
  deleteSale: NEW_SALE,
  rehearseSale: { body: {} },
  sendCrowd: { ids: { saleId: 'rehearseSale' }, body: { buyers: 100, seconds: 10 } },
  putItem: { body: { title: 'Phone case', price: 1990, stock: 50 } },
  deleteItem: { after: ['putItem'] },
  importItems: { body: 'sku,title,price,stock\nCABLE-1,Cable,9.90,200\n' },
  addInvitations: { values: { 'Idempotency-Key': 'presale-1' }, body: { generate: 10 } },
  importInvitations: { body: 'code\nFRIENDS-7K2M\nFRIENDS-9X4T\n' },
  deleteInvitation: { ids: { id: 'listInvitations' }, after: ['addInvitations'] },
  adjustStock: { values: { 'Idempotency-Key': 'delivery-1' }, body: { sku: 'PHONE-1', delta: 10, reason: 'Delivery' } },
  checkAccess: { body: { code: 'FANCLUB27' } },
  buy: { body: PURCHASE },
  buyForBuyer: { body: { ...PURCHASE, buyerId: 'alice' } },
  buyCart: { body: CART, after: ['updateSale'] },
  buyCartForBuyer: { body: { ...CART, buyerId: 'bob' }, after: ['updateSale'] },
  updateOrder: { body: { metadata: { shopOrder: '1001' } } },
  startCheckout: { ids: { orderId: 'buyForBuyer' }, body: { buyerId: 'alice', reference: 'W-1042' } },
  cancelAnyOrder: { body: { reason: 'Asked for by phone' } },
  cancelUnpaid: { ...NEW_SALE, body: { reason: 'The price was wrong.' } },
  enterLine: { ...NEW_SALE, body: PURCHASE },
  getEntry: { ...NEW_SALE, after: ['enterLine'] },
  withdrawEntry: { ...NEW_SALE, after: ['enterLine'] },
  removeEntry: { ids: { ...NEW_SALE.ids, buyerId: 'enterLine' } },
  getDraw: NEW_SALE,
  getRoom: ROOM,
  getRoomFigures: ROOM,
  getChallenge: ROOM,
  joinRoom: { ...ROOM, body: { solution: 'The solved challenge, in base64' } },
  getPass: { ...ROOM, body: { ticket: 'The ticket, as it was issued' }, after: ['joinRoom'] },
  recordPayment: { body: { provider: 'bank', reference: 'transfer-1', amount: 99_900, currency: 'CNY' } },
  applyPayment: { body: {} },
  recordRefund: { body: { restock: true } },
  recordDispute: { body: { status: 'open' } },
  createWebhook: { body: { url: 'https://shop.example/flashsale-events', types: ['order.created'] } },
  retryDelivery: { after: ['createWebhook', 'buy'] },
  announce: { body: { text: 'More phones at 20:00.' } },
};

export function exampleOf(operationId = ''): Example {
  return EXAMPLES[operationId] ?? {};
}

/** The operation whose reply has the id for this parameter of a path. */
export function sourceOf(operationId: string | undefined, parameter: string): string | undefined {
  return exampleOf(operationId).ids?.[parameter] ?? IDS[parameter];
}

/** Gives the operations of a document their examples, and says what has to be run before each. */
export function addExamples(routes: Map<string, DeclaredOperation>): void {
  const routeOf = (id: string): string => `\`${[...routes].find(([, { operationId }]) => operationId === id)?.[0]}\``;
  for (const operation of routes.values()) {
    const { body, values, after } = exampleOf(operation.operationId);
    operation.parameters = operation.parameters?.map((parameter) => {
      const isInPath = parameter.in === 'path';
      const source = isInPath ? sourceOf(operation.operationId, parameter.name) : undefined;
      if (source) return { ...parameter, description: `To try it, take the id from the reply of ${routeOf(source)}.` };
      return { ...parameter, example: values?.[parameter.name] ?? (isInPath ? VALUES[parameter.name] : undefined) };
    });
    if (after) {
      const advice = `To try it, first run ${after.map(routeOf).join(' and ')}.`;
      operation.description = [operation.description, advice].filter(Boolean).join('\n\n');
    }
    if (body === undefined || !operation.requestBody || !('content' in operation.requestBody)) continue;
    const { content } = operation.requestBody;
    const type = typeof body === 'string' ? 'text/csv' : 'application/json';
    content[type] = { schema: { type: 'string' }, ...content[type], example: body };
  }
}
