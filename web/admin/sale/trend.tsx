import { Group, SegmentedControl, SimpleGrid } from '@mantine/core';
import { IconChartLine } from '@tabler/icons-react';
import { useState } from 'react';
import { formatCount, formatMoney, formatTime } from '../../shared/format.js';
import { preferences } from '../../shared/preferences.js';
import { t, type Text } from '../../shared/text.js';
import { path, useRead, withQuery } from '../api/requests.js';
import type { Page, Sale } from '../api/types.js';
import { TimeField } from '../parts/fields.js';
import { Figure, Panel } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { sum } from '../parts/sum.js';
import { orderSeries, TimeChart } from './time-chart.js';

const TREND_EVERY_MS = 15_000;
const MAX_POINTS = 600;

const INTERVALS = {
  second: { label: 'Second', ms: 1000, pattern: 'HH:mm:ss' },
  minute: { label: 'Minute', ms: 60_000, pattern: 'HH:mm' },
  hour: { label: 'Hour', ms: 3_600_000, pattern: 'MM-dd HH:mm' },
  day: { label: 'Day', ms: 86_400_000, pattern: 'yyyy-MM-dd' },
} satisfies Record<string, { label: Text; ms: number; pattern: string }>;

type Interval = keyof typeof INTERVALS;
type Period = { start: string } & Record<'created' | 'paid' | 'expired' | 'revenue', number>;

function useTrend(sale: Sale, interval: Interval, from?: string, to?: string) {
  const url = withQuery(path`/sales/${sale.id}/trend`, { interval, timeZone: preferences.timeZone, from, to });
  return useRead<Page<Period>>(url, sale.status === 'closed' ? undefined : TREND_EVERY_MS);
}

/** When a closed sale's last payment can have come. An open one runs until now. */
function lastMomentMs(sale: Sale): number {
  const lastMs = Date.parse(sale.endsAt) + (sale.paymentWindowSeconds + sale.latePaymentSeconds) * 1000;
  return sale.status === 'closed' ? Math.min(lastMs, Date.now()) : Date.now();
}

export function SaleTotals({ sale }: { sale: Sale }) {
  return (
    <Loaded query={useTrend(sale, 'day')}>
      {({ data }) => {
        const total = (name: Exclude<keyof Period, 'start'>) => sum(data, (period) => period[name]);
        return (
          <Group align="stretch">
            <Figure
              label={t('Revenue')}
              value={formatMoney(total('revenue'), sale.currency)}
              note={t('Before refunds')}
            />
            <Figure label={t('Orders')} value={formatCount(total('created'))} />
            <Figure label={t('Paid')} value={formatCount(total('paid'))} />
            <Figure label={t('Expired')} value={formatCount(total('expired'))} />
          </Group>
        );
      }}
    </Loaded>
  );
}

function TrendCharts({ sale, interval, from }: { sale: Sale; interval: Interval; from: string }) {
  const { ms, pattern } = INTERVALS[interval];
  const toMs = Math.min(Date.parse(from) + MAX_POINTS * ms, lastMomentMs(sale));
  // Left out when it is now, so that the address stays the same from one reading to the next.
  const to = toMs < Date.now() - 1000 ? new Date(toMs).toISOString() : undefined;
  return (
    <Loaded query={useTrend(sale, interval, from, to)}>
      {({ data }) => {
        const points = data.map(({ start, ...counts }) => ({ time: formatTime(start, pattern), ...counts }));
        return (
          <SimpleGrid cols={{ base: 1, md: 2 }} spacing="xl">
            <TimeChart points={points} series={orderSeries()} />
            <TimeChart
              points={points}
              series={[{ name: 'revenue', label: t('Revenue'), color: 'teal.6' }]}
              format={(minor) => formatMoney(minor, sale.currency)}
            />
          </SimpleGrid>
        );
      }}
    </Loaded>
  );
}

export function Trend({ sale }: { sale: Sale }) {
  const [from, setFrom] = useState(sale.startsAt);
  const spanMs = lastMomentMs(sale) - Date.parse(from);
  const intervals = Object.keys(INTERVALS) as Interval[];
  const [interval, setInterval] = useState(
    () => intervals.find((name) => spanMs <= MAX_POINTS * INTERVALS[name].ms) ?? 'day',
  );
  return (
    <Panel title={t('Trend')} about={t('Up to {count} periods from the time that you choose.', { count: MAX_POINTS })}>
      <Group gap="xs">
        <SegmentedControl
          aria-label={t('Unit of time')}
          value={interval}
          onChange={setInterval}
          data={intervals.map((value) => ({ value, label: t(INTERVALS[value].label) }))}
        />
        <TimeField aria-label={t('From')} description={null} value={from} onChange={setFrom} />
      </Group>
      {spanMs > 0 && Date.parse(from) > 0 ? (
        <TrendCharts sale={sale} interval={interval} from={from} />
      ) : (
        <Empty icon={IconChartLine} title={t('Nothing has happened since this time')} />
      )}
    </Panel>
  );
}
