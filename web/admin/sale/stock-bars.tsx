import { Box, ColorSwatch, Group, Progress, Text } from '@mantine/core';
import { formatCount } from '../../shared/format.js';
import { t, type Text as Phrase } from '../../shared/text.js';
import type { Sale, StockReading } from '../api/types.js';
import { Panel, TwoLines } from '../parts/layout.js';
import { useSlice } from '../parts/tables.js';
import { AdjustStockButton } from './adjust-stock.js';
import { useItemSearch } from './item-search.js';

const PARTS: { name: 'sold' | 'reserved' | 'available'; label: Phrase; color: string }[] = [
  { name: 'sold', label: 'Sold', color: 'var(--mantine-color-teal-6)' },
  { name: 'reserved', label: 'Reserved', color: 'var(--mantine-color-yellow-5)' },
  { name: 'available', label: 'Available', color: 'var(--mantine-color-indigo-2)' },
];

function StockBar({ stock }: { stock: StockReading['items'][number] }) {
  return (
    <>
      <Progress.Root size={10} radius="xl" transitionDuration={400} aria-hidden>
        {PARTS.map(({ name, color }) => (
          <Progress.Section
            key={name}
            withAria={false}
            color={color}
            value={(100 * stock[name]) / (stock.total || 1)}
          />
        ))}
      </Progress.Root>
      <Group gap="2px 16px" mt={6}>
        {PARTS.map(({ name, label, color }) => (
          <Group key={name} gap={6}>
            <ColorSwatch size={8} color={color} withShadow={false} />
            <Text size="xs">
              {t(label)} <b>{formatCount(stock[name])}</b>
            </Text>
          </Group>
        ))}
        <Text size="xs" c="dimmed" ml={{ sm: 'auto' }}>
          {stock.waiting > 0 && `${t('{count} in line', { count: stock.waiting })} · `}
          {t('{count} in all', { count: stock.total })}
        </Text>
      </Group>
    </>
  );
}

export function StockBars({ sale, reading }: { sale: Sale; reading: StockReading }) {
  const { found, searchBox } = useItemSearch(sale.items);
  const foundOwners = new Set(found.map(({ sku, stockOf }) => stockOf ?? sku));
  const { shown, pager } = useSlice(reading.items.filter(({ sku }) => foundOwners.has(sku)));
  const sellers = Map.groupBy(sale.items, ({ sku, stockOf }) => stockOf ?? sku);
  const namesOf = (owner: string, name: 'sku' | 'title') =>
    sellers
      .get(owner)
      ?.map((item) => item[name])
      .join(' + ');
  return (
    <Panel title={t('Stock')}>
      {searchBox}
      {shown.map((stock) => (
        <Group key={stock.sku} gap="4px 16px" role="group" aria-label={stock.sku}>
          <Box w={{ base: '100%', sm: 200 }}>
            <TwoLines below={namesOf(stock.sku, 'sku')}>{namesOf(stock.sku, 'title')}</TwoLines>
          </Box>
          <Box flex="1 1 260px">
            <StockBar stock={stock} />
          </Box>
          <AdjustStockButton sale={sale} sku={stock.sku} />
        </Group>
      ))}
      {pager}
    </Panel>
  );
}
