import { Box, Group, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import type { Order, Sale } from '../../src/client/index.js';
import { BusyButton } from '../shared/busy-button.js';
import { formatMoney } from '../shared/format.js';
import { Countdown } from '../shared/server-clock.js';
import { ORDER_STATUSES, Status } from '../shared/statuses.js';
import { t } from '../shared/text.js';
import { messageOf, useBuyerAction } from './actions.js';
import { Card } from './card.js';
import { dataOf, shop } from './guest.js';

// The inbox tells of most changes at once. This catches the rest, such as the shop cancelling an order.
const ORDERS_EVERY_MS = 5000;

/** The orders are below the items, where a buyer would not see that one waits to be paid. */
function bringIntoSight(row: HTMLElement | null): void {
  row?.scrollIntoView({ block: 'center' });
}

function OrderRow({ order, title }: { order: Order; title: string }) {
  const pay = useBuyerAction(() => dataOf(shop.payInSandbox(order.id)));
  const cancel = useBuyerAction(() => dataOf(shop.cancelOrder(order.id)));
  const isUnpaid = order.status === 'pending_payment';
  return (
    <Group ref={isUnpaid ? bringIntoSight : undefined} gap="xs" role="group" aria-label={title}>
      <Box flex="1 1 200px">
        <Text size="sm" fw={500}>
          {title} · {formatMoney(order.amount, order.currency)}
        </Text>
        <Text size="xs" c="dimmed">
          {isUnpaid ? (
            <>
              {t('Time left to pay')} <Countdown to={order.expiresAt} />
            </>
          ) : (
            t('Order {id}', { id: order.id })
          )}
        </Text>
      </Box>
      <Status of={ORDER_STATUSES} value={order.status} />
      {isUnpaid && (
        <>
          <BusyButton size="xs" {...pay}>
            {t('Pay')}
          </BusyButton>
          <BusyButton size="xs" variant="default" {...cancel}>
            {t('Cancel')}
          </BusyButton>
        </>
      )}
    </Group>
  );
}

export function MyOrders({ sale }: { sale: Sale }) {
  const { data: orders, error } = useQuery({
    queryKey: ['orders', sale.id],
    queryFn: async () => (await dataOf(shop.listOrders({ saleId: sale.id }))).data,
    refetchInterval: ORDERS_EVERY_MS,
  });
  return (
    <Card title={t('Your orders')}>
      {!orders?.length && (
        <Text size="sm" c="dimmed">
          {error ? messageOf(error) : t('No orders yet')}
        </Text>
      )}
      {orders?.map((order) => (
        <OrderRow
          key={order.id}
          order={order}
          title={sale.items.find(({ sku }) => sku === order.sku)?.title ?? order.sku}
        />
      ))}
    </Card>
  );
}
