import type { INestApplicationContext } from '@nestjs/common';
import { Problem } from '../http/problems/problem.js';
import { RedisClock } from '../redis/redis-clock.js';
import { isoTime } from '../runtime/iso-time.js';
import { SaleEditor } from '../sales/sale-editor.js';
import type { NewItem, NewSale } from '../sales/sale.dto.js';
import { StoredSales } from '../sales/stored-sales.js';
import { picture } from './pictures.js';

const DURATION_MS = 7 * 86_400_000;
const SHOE_SIZES = ['39', '40', '41', '42', '43'];

type Draft = Omit<NewSale, 'id'>;
type Drawing = Parameters<typeof picture>[0];

function item(
  sku: string,
  title: string,
  price: number,
  drawing: Drawing,
  listPrice?: string,
): NewItem & { title: string } {
  return { sku, title, price, metadata: { image: picture(drawing), ...(listPrice && { listPrice }) } };
}

/** One card with a picker. */
function inSizes(style: NewItem & { title: string }, sizes: string[]): NewItem[] {
  return sizes.map((size) => ({
    ...style,
    sku: `${style.sku}-${size}`,
    title: `${style.title} ${size}`,
    group: style.sku.toLowerCase(),
    metadata: { ...style.metadata, groupTitle: style.title, variant: size },
  }));
}

function plainSale(nowMs: number): Draft {
  return {
    title: 'Demo flash sale · 演示秒杀',
    currency: 'CNY',
    startsAt: isoTime(nowMs - 1000),
    endsAt: isoTime(nowMs + DURATION_MS),
    paymentWindowSeconds: 300,
    limitPerBuyer: 2,
    line: 'waitlist',
    metadata: { demo: 'true' },
    groups: [{ id: 'runner', limitPerBuyer: 1 }],
    items: [
      { ...item('PHONE-1', 'Phone · 手机', 99_900, 'phone', '299900'), stock: 1000 },
      { ...item('EARBUDS-1', 'Earbuds · 耳机', 19_900, 'earbuds', '49900'), stock: 3000 },
      { ...item('WATCH-1', 'Watch · 手表', 49_900, 'watch', '129900'), stock: 200, limitPerBuyer: 1 },
      ...inSizes({ ...item('RUNNER', 'Runner · 跑鞋', 59_900, 'shoe', '89900'), stock: 50 }, SHOE_SIZES),
    ],
  };
}

/** The demo's crowd comes faster than this room admits, and takes a minute to pass through it. */
function roomSale(nowMs: number): Draft {
  return {
    ...plainSale(nowMs),
    title: 'Demo with a waiting room · 排队演示',
    limitPerBuyer: 6,
    line: 'off',
    carts: true,
    room: { admitPerSecond: 20, passSeconds: 300 },
    challenge: 'work',
    groups: [{ id: 'shirt', limitPerBuyer: 2 }],
    items: [
      { ...item('ADULT', 'Adult ticket · 成人票', 38_000, 'ticket'), stock: 5000 },
      { ...item('CHILD', 'Child ticket · 儿童票', 19_000, 'ticket'), stockOf: 'ADULT' },
      ...inSizes({ ...item('SHIRT', 'Tour shirt · 巡演T恤', 9900, 'shirt'), stock: 2000 }, ['S', 'M', 'L']),
    ],
  };
}

/** Opens the demo's two sales, and gives the id of the one without a room. */
export async function openDemoSale(app: INestApplicationContext): Promise<string> {
  const nowMs = app.get(RedisClock).nowMs();
  // It starts a moment later, and so is listed second.
  await open(app, 'demo-room', roomSale(nowMs + 1));
  return open(app, 'demo', plainSale(nowMs));
}

/** Under `name`, or `name-2` and so on once the one before has ended. */
async function open(app: INestApplicationContext, name: string, draft: Draft): Promise<string> {
  for (let round = 1; ; round++) {
    const id = round === 1 ? name : `${name}-${round}`;
    const status = (await app.get(StoredSales).one(id))?.status;
    if (status === 'ended' || status === 'closed') continue;
    try {
      if (!status) await app.get(SaleEditor).create({ ...draft, id });
    } catch (error) {
      // Another process of this demo was first.
      if (!(error instanceof Problem && error.code === 'already_exists')) throw error;
    }
    return id;
  }
}
