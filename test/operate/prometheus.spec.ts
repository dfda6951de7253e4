import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { answering, LocalServer } from '../integrate/local-server.js';
import { deliverTo, notify, PROVIDER_SETTINGS, stripe, tradeFor, wechat } from '../integrate/providers.js';
import { roomOf } from '../room/visitors.js';
import { bodyOf, eventually, outcomeOf, times, useShop } from '../support/index.js';
import { Prometheus } from '../support/prometheus.js';

const dashboard = JSON.parse(readFileSync(join(import.meta.dirname, '../../ops/grafana-dashboard.json'), 'utf8'));
const queries: { name: string; expr: string; legendFormat: string }[] = dashboard.panels.flatMap(
  ({ title, targets = [] }: any) =>
    targets.map((target: any) => ({ ...target, name: `${title}: ${target.legendFormat}` })),
);

const shop = useShop({
  instances: [{ role: 'api' }, { role: 'worker' }],
  env: { ...PROVIDER_SETTINGS, WEBHOOK_ALLOW_PRIVATE: 'true' },
});
const room = roomOf(shop);
const prometheus = new Prometheus();

/** What Grafana would draw for a query, by the name in its legend. */
async function drawn(name: string): Promise<Record<string, number>> {
  const { expr, legendFormat } = queries.find((query) => query.name === name)!;
  const series = await prometheus.query(expr.replaceAll('$job', 'flashsale').replaceAll('$__rate_interval', '5m'));
  const legendOf = (labels: Record<string, string>) =>
    legendFormat.replace(/{{(\w+)}}/g, (_match, label) => labels[label] ?? `<no ${label}>`);
  return Object.fromEntries(series.map(({ labels, value }) => [legendOf(labels), value]));
}

async function risingIn(name: string): Promise<string[]> {
  return Object.entries(await drawn(name))
    .flatMap(([legend, value]) => (value > 0 ? legend : []))
    .sort();
}

beforeAll(async () => {
  const { token } = await bodyOf(shop.admin.post('/v1/admin/keys', { name: 'Prometheus', role: 'monitor' }));
  await prometheus.start([shop.instance(0), shop.instance(1)], token);

  for (const status of [200, 500]) {
    await bodyOf(shop.admin.post('/v1/admin/webhooks', { url: (await LocalServer.start(answering(status))).url }));
  }
  const sale = await shop.openSale({ stock: 3 });
  const [paid, unpaid, expired] = await times(3, () => shop.buy(sale));
  expect(outcomeOf(await shop.tryBuy(sale))).toBe('sold_out');
  await shop.expire(expired);
  await deliverTo(shop, [stripe.paid(tradeFor(paid))]);
  await notify(shop, wechat.paid(tradeFor(unpaid), { wrongKey: true }));

  // Of a rehearsal's three payments too many, only the one from the provider's live mode is real.
  const rehearsed = await shop.buy(await shop.openSale({ test: true }));
  await times(3, () => bodyOf(shop.pay(rehearsed)));
  await deliverTo(shop, [stripe.paid(tradeFor(rehearsed))]);

  const [admitting, held] = [await room.open({ id: 'admitting' }), await room.open({ id: 'held', admitPerSecond: 0 })];
  await room.enter(admitting, 'alice');
  await times(3, (n) => room.join(held, `buyer-${n}`));
}, 240_000);

afterAll(() => prometheus.stop());

describe('the Grafana dashboard', () => {
  it.each(queries.map(({ name }) => name))('has figures for "%s"', async (name) => {
    await eventually(async () => {
      const series = Object.entries(await drawn(name));
      expect(series).not.toEqual([]);
      expect(series.filter(([legend, value]) => legend.includes('<no ') || !Number.isFinite(value))).toEqual([]);
    });
  });

  it('offers the job that is scraped', async () => {
    const { query } = dashboard.templating.list.find(({ name }: any) => name === 'job');
    const [, metric, label] = /^label_values\((\w+), (\w+)\)$/.exec(query)!;
    expect(await prometheus.get(`label/${label}/values`, { 'match[]': metric! })).toEqual(['flashsale']);
  });

  it('shows what happened in the sale, and counts only real refunds as due', async () => {
    await eventually(async () => {
      expect(await risingIn('Purchases: {{result}}')).toEqual(['created', 'sold_out']);
      expect(await risingIn('Orders: {{type}}')).toEqual(expect.arrayContaining(['order.paid', 'order.expired']));
      expect(await risingIn('Payment notifications: {{provider}} {{result}}')).toEqual([
        'stripe accepted',
        'wechat rejected',
      ]);
      expect(await risingIn('Webhooks: {{result}}')).toEqual(['delivered', 'failed']);
      expect(await drawn('Refunds due: Refunds due')).toEqual({ 'Refunds due': 1 });
      expect(await drawn('Instances down: Instances down')).toEqual({ 'Instances down': 0 });
    });
  });

  it('shows each waiting room once, though every instance reports it', async () => {
    await eventually(async () => {
      expect(await drawn('Buyers: {{sale}} waiting')).toEqual({ 'admitting waiting': 0, 'held waiting': 3 });
      expect(await drawn('Buyers: {{sale}} let in')).toEqual({ 'admitting let in': 1, 'held let in': 0 });
      expect(await drawn('Buyers: {{sale}} came')).toEqual({ 'admitting came': 1, 'held came': 0 });
      expect(await drawn('Admission: {{sale}} allowed')).toEqual({ 'admitting allowed': 100, 'held allowed': 0 });
      expect(await drawn('Wait: {{sale}}')).toEqual({ admitting: 0 });
    });
  });
});

describe('the alert rules', () => {
  it('fire for the provider whose notification was rejected, and see the failing webhook and the refunds', async () => {
    await eventually(async () => {
      const { groups } = await prometheus.get('rules');
      expect(groups[0].rules.filter(({ health }: any) => health !== 'ok')).toEqual([]);
      const { alerts } = await prometheus.get('alerts');
      const named = (name: string) => alerts.filter(({ labels }: any) => labels.alertname === `Flashsale${name}`);
      expect(named('NotificationsRejected')).toMatchObject([
        { state: 'firing', annotations: { summary: 'Payment notifications from wechat are rejected' } },
      ]);
      expect(named('WebhooksFailing')).toHaveLength(1);
      expect(named('RefundsDue')).toHaveLength(1);
    }, 40_000);
  });
});
