import { Center, Paper, Progress, Stack, Text } from '@mantine/core';
import { type Icon, IconDeviceMobile, IconDeviceWatch, IconGift, IconHeadphones } from '@tabler/icons-react';
import type { Item, Sale } from '../../src/client/index.js';
import { BusyButton } from '../shared/busy-button.js';
import { formatMoney, formatTime } from '../shared/format.js';
import { t } from '../shared/text.js';
import { locationFor, useBuyerAction } from './actions.js';
import { dataOf, shop } from './guest.js';

const PICTURES = new Map<string, Icon>([
  ['PHONE-1', IconDeviceMobile],
  ['EARBUDS-1', IconHeadphones],
  ['WATCH-1', IconDeviceWatch],
]);

interface Props {
  sale: Sale;
  item: Item;
  /** A buyer has one entry in a sale. */
  mayEnter: boolean;
  onEntered: () => void;
}

function ItemButton({ sale, item: { sku, availability, status }, mayEnter, onEntered }: Props) {
  const buy = useBuyerAction(async () => dataOf(shop.buy(sale.id, { sku, location: await locationFor(sale) })));
  const enter = useBuyerAction(async () => {
    await dataOf(shop.enterLine(sale.id, { sku, location: await locationFor(sale) }));
    onEntered();
  });
  const isLive = sale.status === 'live' && status === 'live';
  const isGone = availability !== 'available';
  const isDraw = sale.line === 'draw' && sale.status === 'scheduled';
  if (isDraw || (isLive && isGone && sale.line !== 'off')) {
    return (
      <BusyButton variant="light" disabled={!mayEnter} {...enter}>
        {isDraw ? t('Enter the draw') : t('Join the line')}
      </BusyButton>
    );
  }
  return (
    <BusyButton disabled={!isLive || isGone} {...buy}>
      {isGone ? t('Sold out') : t('Buy now')}
    </BusyButton>
  );
}

function stockText({ available, availability, status, startsAt, endsAt }: Item): string {
  if (startsAt && status === 'scheduled')
    return t('On sale from {time}', { time: formatTime(startsAt, 'MM-dd HH:mm') });
  if (endsAt && status === 'ended') return t('Ended');
  if (availability === 'reserved') return t('All taken, but some may return');
  if (availability === 'sold_out') return t('Sold out');
  return available === null ? t('In stock') : t('{count} left', { count: available });
}

export function ItemCard(props: Props) {
  const { sale, item } = props;
  const Picture = PICTURES.get(item.sku) ?? IconGift;
  return (
    <Paper p="md" role="group" aria-label={item.title}>
      <Stack gap={6} h="100%">
        <Center
          h={110}
          mb={6}
          bdrs="md"
          bg="var(--mantine-primary-color-light)"
          c="var(--mantine-primary-color-light-color)"
        >
          <Picture size={64} stroke={1.1} />
        </Center>
        <Text fw={500} flex={1}>
          {item.title}
        </Text>
        <Text fw={700} size="xl">
          {formatMoney(item.price, sale.currency)}
        </Text>
        {item.available !== null && (
          <Progress size="sm" aria-label={t('Available')} value={(100 * item.available) / (item.stock || 1)} />
        )}
        <Text size="xs" c="dimmed" mb={6}>
          {stockText(item)}
        </Text>
        <ItemButton {...props} />
      </Stack>
    </Paper>
  );
}
