import type * as client from '../../../src/client/index.js';

export type {
  AuditReport,
  Buyer,
  Cart,
  Delivery,
  Draw,
  Entry,
  FeedEvent,
  Invitation,
  ListedWebhook,
  Order,
  OrderDetails,
  Page,
  Payment,
  Refund,
  RoomFigures,
  RoomRules,
  SaleDeletion,
  SaleSummary,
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
  /** Of a sale that was read by its id. */
  etag?: string;
}

export interface Activity {
  id: string;
  createdAt: string;
  name: string;
  role: string;
  action: string;
  path: string;
  status: number;
  saleId: string | null;
  count: number;
  details: Record<string, unknown>;
}
