import { Group, SegmentedControl, SimpleGrid } from '@mantine/core';
import { IconChartLine } from '@tabler/icons-react';
import { useState } from 'react';
import { formatMoney, formatTime } from '../../shared/format.js';
import { preferences } from '../../shared/preferences.js';
import { t, type Text } from '../../shared/text.js';
import { path, useRead, withQuery } from '../api/requests.js';
import type { Page, Sale } from '../api/types.js';
import { Panel } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { instantOf, TimeField } from '../parts/time-field.js';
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
type Period = { start: string } & Record<'created' | 'paid' | 'expired' | 'revenue' | 'refunded', number>;

/** When a closed sale's last payment can have come. An open one runs until now. */
function lastMomentMs(sale: Sale): number {
  const lastMs =
    Date.parse(sale.endedAt ?? sale.endsAt) +
    (sale.paymentWindowSeconds + sale.paymentGraceSeconds + sale.latePaymentSeconds) * 1000;
  return sale.status === 'closed' ? Math.min(lastMs, Date.now()) : Date.now();
}

interface ChartsProps {
  sale: Sale;
  interval: Interval;
  from: string;
  untilMs: number;
}

function TrendCharts({ sale, interval, from, untilMs }: ChartsProps) {
  const { ms, pattern } = INTERVALS[interval];
  const toMs = Math.min(Date.parse(from) + MAX_POINTS * ms, untilMs);
  // Left out when it is now, so that the address stays the same from one reading to the next.
  const to = toMs < Date.now() - 1000 ? new Date(toMs).toISOString() : undefined;
  const url = withQuery(path`/sales/${sale.id}/trend`, { interval, timeZone: preferences.timeZone, from, to });
  return (
    <Loaded query={useRead<Page<Period>>(url, TREND_EVERY_MS)}>
      {({ data }) => {
        const points = data.map(({ start, ...counts }) => ({ time: formatTime(start, pattern), ...counts }));
        return (
          <SimpleGrid cols={{ base: 1, md: 2 }} spacing="xl">
            <TimeChart points={points} series={orderSeries()} />
            <TimeChart
              points={points}
              series={[
                { name: 'revenue', label: t('Revenue'), color: 'teal.6' },
                { name: 'refunded', label: t('Money refunded'), color: 'grape.6' },
              ]}
              format={(minor) => formatMoney(minor, sale.currency)}
            />
          </SimpleGrid>
        );
      }}
    </Loaded>
  );
}

export function Trend({ sale }: { sale: Sale }) {
  const [typed, setTyped] = useState(sale.startsAt);
  const from = instantOf(typed) ?? '';
  const spanMs = lastMomentMs(sale) - Date.parse(from);
  const intervals = Object.keys(INTERVALS) as Interval[];
  const [firstInterval] = useState(() => intervals.find((name) => spanMs <= MAX_POINTS * INTERVALS[name].ms) ?? 'day');
  const [interval, setInterval] = useState(firstInterval);
  // The first view is of the sale itself. Any other runs on, since refunds also come after it has closed.
  const untilMs = interval === firstInterval && from === sale.startsAt ? lastMomentMs(sale) : Date.now();
  return (
    <Panel
      title={t('Trend')}
      about={t(
        'Up to {count} periods from the time that you choose. An order that was paid late counts as expired too.',
        { count: MAX_POINTS },
      )}
    >
      <Group gap="xs">
        <SegmentedControl
          aria-label={t('Unit of time')}
          value={interval}
          onChange={setInterval}
          data={intervals.map((value) => ({ value, label: t(INTERVALS[value].label) }))}
        />
        <TimeField aria-label={t('From')} description={null} value={typed} onChange={setTyped} />
      </Group>
      {Date.parse(from) > 0 && Date.parse(from) < untilMs ? (
        <TrendCharts sale={sale} interval={interval} from={from} untilMs={untilMs} />
      ) : (
        <Empty
          icon={IconChartLine}
          title={from === sale.startsAt ? t('The sale has not started') : t('Choose a time that has come')}
        />
      )}
    </Panel>
  );
}
