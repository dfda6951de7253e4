import { Center, Group, SimpleGrid, Stack, Text } from '@mantine/core';
import { memo } from 'react';
import { formatCount, formatTime } from '../../shared/format.js';
import { usePreferences } from '../../shared/preferences.js';
import { nameOf, t, type Text as Phrase } from '../../shared/text.js';
import { path, useRead } from '../api/requests.js';
import type { Sale, StockReading } from '../api/types.js';
import { Figure, Panel } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { sum } from '../parts/sum.js';
import { REFUSAL_COLORS, REFUSAL_NAMES } from './refusals.js';
import { RoomPanel } from './room-panel.js';
import { StockBars } from './stock-bars.js';
import { orderSeries, TimeChart } from './time-chart.js';

const STOCK_EVERY_MS = 2000;
const CHARTS_EVERY_MS = 2000;
const CHART_SECONDS = 120;
// A reading costs the service in proportion to the items, so a larger sale is read less often.
const ITEMS_PER_INTERVAL = 200;

interface Second {
  start: string;
  created: number;
  paid: number;
  expired: number;
  refusals: Record<string, number>;
}

// Charts are slow to draw, and the stock and the sale are each read on a timer of their own.
const Charts = memo(function Charts({ seconds }: { seconds: Second[] }) {
  usePreferences();
  const codes = [...new Set(seconds.flatMap(({ refusals }) => Object.keys(refusals)))].sort();
  const points = seconds.map(({ start, refusals, ...counts }) => ({
    time: formatTime(start, 'HH:mm:ss'),
    ...counts,
    ...Object.fromEntries(codes.map((code) => [code, refusals[code] ?? 0])),
  }));
  const refusalSeries = codes.map((name) => ({
    name,
    label: nameOf(name, REFUSAL_NAMES),
    color: REFUSAL_COLORS[name] ?? 'red.4',
  }));
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }}>
      <Panel title={t('Orders and payments per second')}>
        <TimeChart points={points} series={orderSeries()} />
      </Panel>
      <Panel title={t('Refusals per second')}>
        {codes.length > 0 ? (
          <TimeChart points={points} series={refusalSeries} isStacked />
        ) : (
          <Center h={220}>
            <Text size="sm" c="dimmed">
              {t('Nobody was turned away in the last two minutes.')}
            </Text>
          </Center>
        )}
      </Panel>
    </SimpleGrid>
  );
});

const ABOUT_AVAILABLE: Record<Sale['status'], Phrase> = {
  scheduled: 'On sale from the start',
  live: 'Free to buy',
  paused: 'On sale once you resume',
  ended: 'Left unsold',
  closed: 'Left unsold',
};

function Totals({ sale, reading: { items, unpersisted } }: { sale: Sale; reading: StockReading }) {
  const total = sum(items, (item) => item.total);
  const sold = sum(items, (item) => item.sold);
  return (
    <Group align="stretch">
      <Figure
        label={t('Sold')}
        value={formatCount(sold)}
        note={t('{percent}% of {total} units', { percent: Math.floor((100 * sold) / (total || 1)), total })}
      />
      <Figure
        label={t('Reserved')}
        value={formatCount(sum(items, (item) => item.reserved))}
        note={t('Held by unpaid orders')}
      />
      <Figure
        label={t('Available')}
        value={formatCount(sum(items, (item) => item.available))}
        note={t(ABOUT_AVAILABLE[sale.status])}
      />
      <Figure
        label={t('Changes to be saved')}
        value={formatCount(unpersisted)}
        note={t('Not yet in lists and reports')}
      />
    </Group>
  );
}

export function LiveTab({ sale }: { sale: Sale }) {
  const isClosed = sale.status === 'closed';
  const stockEveryMs = STOCK_EVERY_MS * Math.ceil(sale.items.length / ITEMS_PER_INTERVAL);
  const stock = useRead<StockReading>(path`/sales/${sale.id}/stock`, isClosed ? undefined : stockEveryMs);
  const activityUrl = `${path`/sales/${sale.id}/activity`}?seconds=${CHART_SECONDS}`;
  const activity = useRead<{ data: Second[] }>(activityUrl, isClosed ? undefined : CHARTS_EVERY_MS);
  return (
    <Stack>
      <Loaded query={stock}>{(reading) => <Totals sale={sale} reading={reading} />}</Loaded>
      {sale.room && !isClosed && <RoomPanel sale={sale} />}
      {!isClosed && <Loaded query={activity}>{({ data }) => <Charts seconds={data} />}</Loaded>}
      {stock.data && <StockBars sale={sale} reading={stock.data} />}
    </Stack>
  );
}
