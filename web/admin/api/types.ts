import type * as client from '../../../src/client/index.js';

export type {
  AuditReport,
  Delivery,
  Draw,
  Entry,
  Order,
  OrderDetails,
  Page,
  Payment,
  StockReading,
  Webhook,
} from '../../../src/client/index.js';

/** An admin always sees the stock. */
export interface Item extends client.Item {
  stock: number;
  available: number;
}

export interface Sale extends client.Sale {
  items: Item[];
}
