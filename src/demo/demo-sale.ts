import type { INestApplicationContext } from '@nestjs/common';
import { Problem } from '../http/problem.js';
import { RedisClock } from '../redis/redis-clock.js';
import { isoTime } from '../runtime/iso-time.js';
import { SaleEditor } from '../sales/sale-editor.js';
import type { NewSale } from '../sales/sale.dto.js';
import { StoredSales } from '../sales/stored-sales.js';

const DURATION_MS = 7 * 86_400_000;

function demoSale(id: string, nowMs: number): NewSale {
  return {
    id,
    title: 'Demo flash sale · 演示秒杀',
    currency: 'CNY',
    startsAt: isoTime(nowMs - 1000),
    endsAt: isoTime(nowMs + DURATION_MS),
    paymentWindowSeconds: 300,
    limitPerBuyer: 2,
    line: 'waitlist',
    metadata: { demo: 'true' },
    items: [
      { sku: 'PHONE-1', title: 'Phone · 手机', price: 99_900, stock: 1000 },
      { sku: 'EARBUDS-1', title: 'Earbuds · 耳机', price: 19_900, stock: 3000 },
      { sku: 'WATCH-1', title: 'Watch · 手表', price: 49_900, stock: 200, limitPerBuyer: 1 },
    ],
  };
}

/** The id of the demo's sale: `demo`, or `demo-2` and so on once the one before has ended. */
export async function openDemoSale(app: INestApplicationContext): Promise<string> {
  for (let round = 1; ; round++) {
    const id = round === 1 ? 'demo' : `demo-${round}`;
    const status = (await app.get(StoredSales).one(id))?.status;
    if (status === 'ended' || status === 'closed') continue;
    try {
      if (!status) await app.get(SaleEditor).create(demoSale(id, app.get(RedisClock).nowMs()));
    } catch (error) {
      // Another process of this demo was first.
      if (!(error instanceof Problem && error.code === 'already_exists')) throw error;
    }
    return id;
  }
}
