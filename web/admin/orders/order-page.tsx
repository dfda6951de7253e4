import { SimpleGrid, Table } from '@mantine/core';
import { IconCreditCard } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { formatCount, formatMoney, formatTime } from '../../shared/format.js';
import { t } from '../../shared/text.js';
import { path, useRead, withQuery } from '../api/requests.js';
import type { Cart, OrderDetails } from '../api/types.js';
import { Page, Panel, TextLink } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { ListTable } from '../parts/tables.js';
import { OrderActions } from './order-actions.js';
import { orderColumns, OrderStatus, unitsOf } from './order-columns.js';
import { OrderHistory } from './order-history.js';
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
      <TextLink key="buyer" href={withQuery('/orders', { buyerId: order.buyerId, test: order.test ? 'true' : null })}>
        {order.buyerId}
      </TextLink>,
    ],
    [t('Item'), unitsOf(order)],
    [t('Units returned'), order.returnedQuantity > 0 && formatCount(order.returnedQuantity)],
    [t('Units restocked'), order.returnedQuantity > 0 && formatCount(order.restockedQuantity)],
    [t('Price'), formatMoney(order.unitPrice, order.currency)],
    [t('Amount'), formatMoney(order.amount, order.currency)],
    [t('Cart amount'), order.cartAmount !== null && formatMoney(order.cartAmount, order.currency)],
    [t('Shipping or coupon'), order.checkoutAdjustment !== 0 && formatMoney(order.checkoutAdjustment, order.currency)],
    [t('Store order'), order.checkoutReference ?? false],
    [t('Pay by'), formatTime(order.expiresAt)],
    [t('Why it was cancelled'), order.cancelReason ?? false],
    ...Object.entries(order.metadata),
  ];
  return (
    <Table withRowBorders={false} horizontalSpacing={0} verticalSpacing={4}>
      <Table.Tbody>
        {facts
          .filter(([, value]) => value !== false)
          .map(([name, value], index) => (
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

function CartPanel({ cartId }: { cartId: string }) {
  return (
    <Panel title={t('Cart')} about={t('These orders are paid, cancelled and expire together.')} flush>
      <Loaded query={useRead<Cart>(path`/carts/${cartId}`, ORDER_EVERY_MS)}>
        {({ orders }) => (
          <ListTable rows={orders} keyOf={({ id }) => id} columns={orderColumns({ showsSale: false })} />
        )}
      </Loaded>
    </Panel>
  );
}

export function OrderPage({ orderId }: { orderId: string }) {
  const query = useRead<OrderDetails>(path`/orders/${orderId}`, ORDER_EVERY_MS);
  return (
    <Page
      title={t('Order {id}', { id: orderId })}
      back={{ href: '/orders', label: t('Orders') }}
      badge={query.data && <OrderStatus order={query.data} />}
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
                <OrderHistory order={order} />
              </Panel>
            </SimpleGrid>
            {order.cartId && <CartPanel cartId={order.cartId} />}
            <Panel title={t('Payments')} flush>
              {order.payments.length === 0 ? (
                <Empty icon={IconCreditCard} title={t('No money has arrived')} />
              ) : (
                <ListTable
                  rows={order.payments}
                  keyOf={({ id }) => id}
                  columns={paymentColumns({ hasReturns: order.returnedQuantity > 0 })}
                />
              )}
            </Panel>
          </>
        )}
      </Loaded>
    </Page>
  );
}
