import type { Bench, Contender, Measure, Trial } from '../bench.js';
import { FIXED_REPLY_SALE } from '../nginx.js';
import type { Sample } from '../report.js';

export const SOLD_OUT = '"code":"sold_out"';

const STOCK = 1000;
const COUNTED_REFUSALS = 10_000;
const FIXED_REPLIES = 50_000;

export default {
  summary: "refusals a second, against nginx with Lua and nginx's fixed reply, and what they cost Redis",

  async run(bench) {
    const { report } = bench;
    const product = await bench.startProduct();
    const soldOut = await openSoldOut(bench, product);
    const readWork = await bench.stores.meterWork();
    await bench.sample(product, soldOut, 409, { count: COUNTED_REFUSALS, text: SOLD_OUT });
    const { redisCommands } = await readWork();

    const nginx = await bench.startNginx();
    const medians = await bench.interleave({
      flashsale: refusing(bench, product, soldOut),
      'nginx with Lua': refusing(bench, nginx, await openSoldOut(bench, nginx)),
      "nginx's fixed reply": () => bench.sample(nginx, FIXED_REPLY_SALE, 409, { count: FIXED_REPLIES, text: SOLD_OUT }),
    });

    const [ours, peer] = [medians.flashsale.perSecond, medians['nginx with Lua'].perSecond];
    report.figure('Refusals, sold out', ours / peer, '× nginx with Lua');
    report.figure('Redis commands for 10,000 refusals', redisCommands);
    // Or the load generator, and not the servers, could be what sets their rates.
    const headroom = medians["nginx's fixed reply"].perSecond / Math.max(ours, peer);
    report.figure("nginx's fixed reply", headroom, '× the fastest contender');
    const generatorShare = ({ generatorCpuUs, perSecond }: Sample): number => (generatorCpuUs * perSecond) / 1e4;
    const busiest = Math.max(generatorShare(medians.flashsale), generatorShare(medians['nginx with Lua']));
    report.figure('The load generator, at its busiest with a contender', busiest, '% of a core');
  },
} satisfies Measure;

export function refusing(bench: Bench, contender: Contender, saleId: string, text = SOLD_OUT): Trial {
  return (seconds) => bench.sample(contender, saleId, 409, { seconds, text });
}

/** Sold to real winners, whose retries the service must still tell from the crowd. */
export async function openSoldOut(bench: Bench, contender: Contender): Promise<string> {
  const saleId = await contender.admin.openSale({ stock: STOCK });
  await bench.sample(contender, saleId, 201, { count: STOCK });
  return saleId;
}
