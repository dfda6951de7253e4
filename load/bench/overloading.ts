import type { Bench, Contender } from './bench.js';
import type { CrowdResult, Load } from './crowd.js';
import { request } from './requests.js';
import { makeWinners, PAYMENTS_PER_SECOND, steadyPayments, untilSettled } from './winners.js';

const CHECKS_PER_SECOND = 10;

export interface Overload {
  crowd: CrowdResult;
  payments: CrowdResult;
  readiness: CrowdResult;
}

/** A crowd buys in a new sale, while its winners pay and a load balancer asks for /readyz. */
export async function overload(
  bench: Bench,
  product: Contender,
  limits: Partial<Load> & { seconds: number },
): Promise<Overload> {
  const { seconds } = limits;
  const saleId = await bench.openAmpleSale(product);
  const winners = await makeWinners(bench, product, saleId, seconds * PAYMENTS_PER_SECOND);
  const buyers = await bench.session.crowd.connect({ ...bench.buying(product, saleId), ...limits });
  const payers = await steadyPayments(bench, product, winners);
  const balancer = await bench.session.crowd.connect({
    url: product.url,
    requests: [request('GET', '/readyz')],
    status: 200,
    text: '"ok"',
    seconds,
    rate: CHECKS_PER_SECOND,
    connections: 5 * CHECKS_PER_SECOND,
  });
  const [crowd, payments, readiness] = await Promise.all([buyers.start(), payers.start(), balancer.start()]);

  if (crowd.wrong > 0) throw new Error(`${crowd.wrong} purchases got a wrong reply: ${crowd.firstWrongReply}`);
  if (crowd.bare503s > 0) throw new Error(`${crowd.bare503s} purchases got 503 without Retry-After`);
  await untilSettled(product, saleId);
  const kept = (await product.countOrders!(saleId)) - winners.length;
  if (kept < crowd.good) throw new Error(`${crowd.good} orders were accepted, but ${kept} are kept`);
  return { crowd, payments, readiness };
}
