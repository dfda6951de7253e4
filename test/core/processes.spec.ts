import { bodyOf, outcomeOf, type Resource, Shop, times, until, useShop } from '../support/index.js';

const shop = useShop({
  instances: [{ role: 'api' }, { role: 'api' }, { role: 'worker' }],
  env: { ORDER_ACK: 'redis' },
});

const nodeOf = ({ id }: Resource) => Number((BigInt(id) >> 12n) & 1023n);
const timeOf = ({ id }: Resource) => Number(BigInt(id) >> 22n) + Date.parse('2025-01-01T00:00:00Z');

describe('several processes', () => {
  it('keep their Redis prefix from a deployment with another database', async () => {
    const staging = await new Shop({ instances: 0 }).open();
    const DATABASE_URL = staging.env.DATABASE_URL;

    const { code, stderr } = await shop.cli(['serve'], { DATABASE_URL }).finally(() => staging.close());

    expect(code).toBe(1);
    expect(stderr).toContain('REDIS_PREFIX is in use by a deployment with another MySQL database');
  });

  it('start together on an empty database, and make ids under node numbers of their own', async () => {
    const sale = await shop.openSale({ stock: 400 });

    const made = await times(2, (n) => times(200, () => shop.buy(sale, undefined, { on: shop.instance(n) })));

    expect(new Set(made.flat().map(({ id }) => id)).size).toBe(400);
    expect(made.map((orders) => new Set(orders.map(nodeOf)).size)).toEqual([1, 1]);
    expect(nodeOf(made[0]![0]!)).not.toBe(nodeOf(made[1]![0]!));
    for (const order of made.flat()) expect(Math.abs(timeOf(order) - Date.parse(order.createdAt))).toBeLessThan(30_000);
    await shop.expectBalanced(sale);
  });

  it('leave flushes and deadlines to the worker, which serves no API', async () => {
    const sale = await shop.openSale();
    const [paid, unpaid] = await times(2, () => shop.buy(sale));

    await bodyOf(shop.pay(paid!));

    await shop.outlast(unpaid!);
    await shop.expectBalanced(sale);
    expect(outcomeOf(await shop.tryBuy(sale, 'alice', { on: shop.instance(2) }))).toBe('not_found');
  });

  it("leave a frozen or killed process's node number alone, so that ids still follow the clock", async () => {
    const sale = await shop.openSale();
    const [frozen, killed] = [shop.instance(0), shop.instance(1)];
    const before = await times(2, (n) => shop.buy(sale, undefined, { on: shop.instance(n) }));

    frozen.signal('SIGSTOP');
    await killed.restart('SIGKILL').finally(() => frozen.signal('SIGCONT'));
    const after = await times(2, (n) => until(() => shop.buy(sale, `buyer-${n}`, { key: 'k', on: shop.instance(n) })));

    expect(before.map(nodeOf)).not.toContain(nodeOf(after[1]!));
    expect(Math.abs(timeOf(after[1]!) - Date.now())).toBeLessThan(30_000);
    await shop.expectBalanced(sale);
  });

  it('make ids only after the range of whoever held their node meanwhile', async () => {
    const sale = await shop.openSale({ stock: 10_000 });
    const leasedUntilMs = Date.now() + 3_600_000;

    await shop.sql('UPDATE id_nodes SET leased_until = ?', [leasedUntilMs]);

    const orders = await times(2, (n) =>
      until(async () => {
        const order = await shop.buy(sale, undefined, { on: shop.instance(n) });
        return timeOf(order) > leasedUntilMs ? order : null;
      }, 30_000),
    );
    expect(new Set(orders.map(nodeOf)).size).toBe(2);
  });

  it('exit with 0 on SIGTERM and on Ctrl-C', async () => {
    const results = await Promise.all(shop.instances.map((instance, n) => instance.stop(n ? 'SIGTERM' : 'SIGINT')));

    expect(results.map(({ code }) => code)).toEqual([0, 0, 0]);
  });
});
