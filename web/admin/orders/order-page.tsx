import { SimpleGrid, Table, Text, Timeline } from '@mantine/core';
import { IconCreditCard } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { formatCount, formatMoney, formatTime } from '../../shared/format.js';
import { ORDER_STATUSES, Status } from '../../shared/statuses.js';
import { t } from '../../shared/text.js';
import { path, useRead, withQuery } from '../api/requests.js';
import type { OrderDetails } from '../api/types.js';
import { Page, Panel, TextLink } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { ListTable } from '../parts/tables.js';
import { OrderActions } from './order-actions.js';
import { paymentColumns } from './payment-columns.js';

const ORDER_EVERY_MS = 5000;

function Facts({ order }: { order: OrderDetails }) {
  const facts: [string, ReactNode][] = [
    [
      t('Sale'),
      <TextLink key="sale" href={path`/sales/${order.saleId}`}>
        {order.saleId}
      </TextLink>,
    ],
    [
      t('Buyer'),
      <TextLink key="buyer" href={withQuery('/orders', { buyerId: order.buyerId })}>
        {order.buyerId}
      </TextLink>,
    ],
    [t('Item'), `${order.sku} × ${formatCount(order.quantity)}`],
    [t('Price'), formatMoney(order.unitPrice, order.currency)],
    [t('Amount'), formatMoney(order.amount, order.currency)],
    [t('Pay by'), formatTime(order.expiresAt)],
    ...Object.entries(order.metadata),
  ];
  return (
    <Table withRowBorders={false} horizontalSpacing={0} verticalSpacing={4}>
      <Table.Tbody>
        {facts.map(([name, value], index) => (
          <Table.Tr key={index}>
            <Table.Th scope="row" c="dimmed" fw={400} w={120}>
              {name}
            </Table.Th>
            <Table.Td>{value}</Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

function History({ order }: { order: OrderDetails }) {
  const possible: [time: string | null, what: string][] = [
    [order.createdAt, t('Order placed')],
    ...order.payments.flatMap(({ createdAt, refundedAt, amount, currency, provider }): typeof possible => {
      const values = { amount: formatMoney(amount, currency), provider };
      return [
        [createdAt, t('{amount} received through {provider}', values)],
        [refundedAt, t('{amount} refunded through {provider}', values)],
      ];
    }),
    [order.expiredAt, t('Expired')],
    [order.paidAt, t('Paid')],
    [order.cancelledAt, t('Cancelled')],
    [order.refundedAt, t('Refunded')],
  ];
  const steps = possible.flatMap(([time, what]) => (time ? [{ time, what }] : []));
  steps.sort((one, other) => Date.parse(one.time) - Date.parse(other.time));
  return (
    <Timeline active={steps.length} bulletSize={12} lineWidth={2}>
      {steps.map(({ time, what }, index) => (
        <Timeline.Item key={index} title={what} fz="sm">
          <Text size="xs" c="dimmed">
            {formatTime(time, 'yyyy-MM-dd HH:mm:ss.SSS')}
          </Text>
        </Timeline.Item>
      ))}
    </Timeline>
  );
}

export function OrderPage({ orderId }: { orderId: string }) {
  const query = useRead<OrderDetails>(path`/orders/${orderId}`, ORDER_EVERY_MS);
  return (
    <Page
      title={t('Order {id}', { id: orderId })}
      back={{ href: '/orders', label: t('Orders') }}
      badge={query.data && <Status of={ORDER_STATUSES} value={query.data.status} />}
      actions={query.data && <OrderActions order={query.data} />}
    >
      <Loaded query={query}>
        {(order) => (
          <>
            <SimpleGrid cols={{ base: 1, sm: 2 }}>
              <Panel title={t('Details')}>
                <Facts order={order} />
              </Panel>
              <Panel title={t('History')}>
                <History order={order} />
              </Panel>
            </SimpleGrid>
            <Panel title={t('Payments')} flush>
              {order.payments.length === 0 ? (
                <Empty icon={IconCreditCard} title={t('No money has arrived')} />
              ) : (
                <ListTable rows={order.payments} keyOf={({ id }) => id} columns={paymentColumns()} />
              )}
            </Panel>
          </>
        )}
      </Loaded>
    </Page>
  );
}
