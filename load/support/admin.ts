import { randomBytes } from 'node:crypto';

export const SKU = 'PHONE-1';
export const PRICE = 99_900;
export const CURRENCY = 'CNY';

export interface Stock {
  total: number;
  available: number;
  reserved: number;
  sold: number;
  unpersisted: number;
}

/** The admin routes of one instance. */
export class Admin {
  constructor(
    readonly url: string,
    readonly token: string,
  ) {}

  /** The body of a 2xx reply. Any other reply is thrown. */
  async call<T>(method: string, path: string, body?: object): Promise<T> {
    const reply = await fetch(`${this.url}/v1/admin${path}`, {
      method,
      headers: { authorization: `Bearer ${this.token}`, ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
    });
    if (!reply.ok) throw new Error(`${method} /v1/admin${path} got ${reply.status}: ${await reply.text()}`);
    return (await reply.json()) as T;
  }

  /** Opens a live sale of one SKU, with any other fields given, and gives its id. */
  async openSale({ stock, ...fields }: { stock: number } & Record<string, unknown>): Promise<string> {
    const id = `load-${randomBytes(4).toString('hex')}`;
    await this.call('POST', '/sales', {
      id,
      title: 'Load test',
      currency: CURRENCY,
      visibility: 'unlisted',
      startsAt: new Date(Date.now() - 60_000),
      endsAt: new Date(Date.now() + 2 * 3_600_000),
      items: [{ sku: SKU, price: PRICE, stock }],
      ...fields,
    });
    return id;
  }

  /** Redis's counters, while the sale is not closed. */
  async stock(saleId: string): Promise<Stock> {
    const { items, unpersisted } = await this.call<{ items: [Stock]; unpersisted: number }>(
      'GET',
      `/sales/${saleId}/stock`,
    );
    return { ...items[0], unpersisted };
  }
}
