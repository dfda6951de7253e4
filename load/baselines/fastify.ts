// Bare Fastify: it verifies the token and replies with an order, storing nothing.
import { bareServer, listen, newOrder } from './common.js';

const order = newOrder({ saleId: 'load-00000000', buyerId: '100000000', sku: 'PHONE-1' });

await listen(bareServer({ openSale: async () => {}, buy: () => order }));
