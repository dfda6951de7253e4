import { setTimeout as sleep } from 'node:timers/promises';
import { bodyOf, type Instance, type Reply, type Resource, type Shop, times, until } from '../support/index.js';

const BUYERS_AT_ONCE = 16;
const ORDERS_PER_STAGE = 40;
const ATTEMPTS = 50;
const RETRY_MS = 100;

/** Buyers who buy, and then pay, cancel or wait. Each request goes to the next instance. */
export class Crowd {
  /** Each order as the last reply about it showed it. */
  readonly told: Resource[] = [];
  private readonly finished: Promise<unknown>;
  private failure?: Error;
  private isStopping = false;
  private buyers = 0;
  private requests = 0;

  constructor(
    private readonly shop: Shop,
    private readonly sale: Resource,
  ) {
    this.finished = times(BUYERS_AT_ONCE, () => this.keepBuying().catch((error) => (this.failure ??= error)));
  }

  /** Lets the instances that run now do their share of the sale. */
  async untilMoreAreServed(): Promise<void> {
    const wanted = this.told.length + ORDERS_PER_STAGE;
    await until(() => this.failure ?? this.told.length >= wanted, 60_000);
    if (this.failure) throw this.failure;
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    await this.finished;
    if (this.failure) throw this.failure;
  }

  private async keepBuying(): Promise<void> {
    while (!this.isStopping) this.told.push(await this.visit(this.buyers++));
  }

  private async visit(n: number): Promise<Resource> {
    const { shop, sale } = this;
    const buy = () => this.send((on) => shop.tryBuy(sale, `crowd-${n}`, { on, key: 'k', metadata: { n: `${n}` } }));
    const order = await buy();
    if (n % 3 === 0) return (await this.send((on) => shop.pay(order, { on, reference: `crowd-${n}` }))).order;
    if (n % 3 === 1) return this.send((on) => shop.cancel(order, { on }));
    expect(await buy()).toMatchObject({ id: order.id, version: 1 });
    return order;
  }

  /** As the docs ask of a client, a 503 or a broken connection is sent again. Any other failure is the test's. */
  private async send(request: (on: Instance) => Promise<Reply>): Promise<Resource> {
    for (let attempt = 1; attempt < ATTEMPTS; attempt++) {
      const reply = await request(this.nextInstance()).catch((error) => {
        if (!['ECONNREFUSED', 'ECONNRESET', 'EPIPE'].includes(error.code)) throw error;
      });
      if (reply && reply.status !== 503) return bodyOf(reply);
      await sleep(RETRY_MS);
    }
    return bodyOf(request(this.nextInstance()));
  }

  private nextInstance(): Instance {
    const serving = this.shop.instances.filter(({ running, url }) => running && url);
    return serving[this.requests++ % serving.length]!;
  }
}
