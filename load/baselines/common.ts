// What the baselines share: the order, its table, and the bare HTTP server.
import { createVerifier } from 'fast-jwt';
import Fastify, { type FastifyInstance, type FastifyReply } from 'fastify';
import { createPool, type Pool, type PoolConnection } from 'mysql2/promise';

export interface SaleDefinition {
  id: string;
  items: [{ sku: string; stock: number }];
}

export interface Purchase {
  saleId: string;
  buyerId: string;
  sku: string;
  key?: string;
}

export type Order = ReturnType<typeof newOrder>;

const PRICE = 99_900;
const PAYMENT_WINDOW_MS = 900_000;
const LISTEN_BACKLOG = 65_535;
const verifyToken = createVerifier({
  key: process.env.JWT_SECRET ?? '',
  algorithms: ['HS256'],
  requiredClaims: ['exp'],
});

// Rising and 18 digits long, like the product's. The pid keeps instances apart.
const idPrefix = String(100_000_000 + process.pid);
let idCounter = 100_000_000;

/** Undefined if the token is bad. */
export function buyerOf(authorization = ''): string | undefined {
  try {
    return (verifyToken(authorization.slice('Bearer '.length)) as { sub: string }).sub;
  } catch {
    return undefined;
  }
}

export function newOrder({ saleId, buyerId, sku }: Purchase, quantity = 1) {
  const now = Date.now();
  const createdAt = new Date(now).toISOString();
  return {
    id: `${idPrefix}${idCounter++}`,
    saleId,
    buyerId,
    sku,
    quantity,
    unitPrice: PRICE,
    amount: PRICE * quantity,
    currency: 'CNY',
    status: 'pending_payment',
    version: 1,
    metadata: {},
    createdAt,
    expiresAt: new Date(now + PAYMENT_WINDOW_MS).toISOString(),
    updatedAt: createdAt,
  };
}

export async function openDatabase(connectionLimit: number): Promise<Pool> {
  const pool = createPool({ uri: process.env.DATABASE_URL, connectionLimit, timezone: 'Z' });
  await pool.query(`CREATE TABLE IF NOT EXISTS stock (
    sale_id VARCHAR(64), sku VARCHAR(64), total INT NOT NULL, reserved INT NOT NULL DEFAULT 0, sold INT NOT NULL DEFAULT 0,
    PRIMARY KEY (sale_id, sku))`);
  await pool.query(`CREATE TABLE IF NOT EXISTS orders (
    id BIGINT PRIMARY KEY, sale_id VARCHAR(64) NOT NULL, buyer_id VARCHAR(128) NOT NULL, sku VARCHAR(64) NOT NULL,
    quantity INT NOT NULL, amount BIGINT NOT NULL, currency CHAR(3) NOT NULL, status VARCHAR(16) NOT NULL,
    idempotency_key VARCHAR(255), created_at DATETIME(3) NOT NULL, expires_at DATETIME(3) NOT NULL,
    UNIQUE (sale_id, buyer_id))`);
  return pool;
}

export async function insertStock(pool: Pool, { id, items: [item] }: SaleDefinition): Promise<void> {
  await pool.execute('INSERT INTO stock (sale_id, sku, total) VALUES (?, ?, ?)', [id, item.sku, item.stock]);
}

export async function insertOrder(database: Pool | PoolConnection, order: Order, key?: string): Promise<void> {
  const { id, saleId, buyerId, sku, quantity, amount, currency, status, createdAt, expiresAt } = order;
  const times = [new Date(createdAt), new Date(expiresAt)];
  const values = [id, saleId, buyerId, sku, quantity, amount, currency, status, key ?? null, ...times];
  await database.execute('INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)', values);
}

/** Fastify with the two routes that a load run needs. `buy` gives the order, or the code of a refusal. */
export function bareServer(shop: {
  openSale: (sale: SaleDefinition) => Promise<void>;
  buy: (purchase: Purchase) => Order | string | Promise<Order | string>;
}): FastifyInstance {
  const app = Fastify();
  const answer = (reply: FastifyReply, result: Order | string): void =>
    void (typeof result === 'string' ? reply.code(409).send({ code: result }) : reply.code(201).send(result));

  app.post<{ Body: SaleDefinition }>('/v1/admin/sales', async ({ body }) => {
    await shop.openSale(body);
    return body;
  });
  app.post<{ Params: { saleId: string }; Body: { sku: string }; Headers: { 'idempotency-key'?: string } }>(
    '/v1/sales/:saleId/orders',
    ({ params, body, headers }, reply) => {
      const buyerId = buyerOf(headers.authorization);
      if (!buyerId) return void reply.code(401).send({ code: 'unauthorized' });
      const result = shop.buy({ saleId: params.saleId, buyerId, sku: body.sku, key: headers['idempotency-key'] });
      // Bare Fastify must not pay for a promise that it does not need.
      return result instanceof Promise
        ? result.then((settled) => answer(reply, settled)).then(() => reply)
        : answer(reply, result);
    },
  );
  return app;
}

/** Announces the address as the product does. */
export async function listen(app: FastifyInstance): Promise<void> {
  app.get('/readyz', () => ({}));
  const url = await app.listen({ host: '127.0.0.1', port: 0, backlog: LISTEN_BACKLOG });
  console.error(JSON.stringify({ msg: 'listening', url }));
}
