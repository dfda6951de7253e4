import { formatCount, formatMoney } from '../../shared/format.js';
import { ORDER_STATUSES, Status } from '../../shared/statuses.js';
import { t } from '../../shared/text.js';
import { path, withQuery } from '../api/requests.js';
import type { Order } from '../api/types.js';
import { TextLink, TwoLines } from '../parts/layout.js';
import { type Column, timeColumn } from '../parts/tables.js';
import { TestMark } from '../parts/test-mark.js';

export function OrderLink({ id }: { id: string }) {
  return <TextLink href={path`/orders/${id}`}>{id}</TextLink>;
}

export function OrderStatus({ order }: { order: Order }) {
  return (
    <TestMark of={order}>
      <Status of={ORDER_STATUSES} value={order.status} />
    </TestMark>
  );
}

export function unitsOf({ sku, quantity }: Order): string {
  return `${sku} × ${formatCount(quantity)}`;
}

function CartLink({ order: { cartId, cartAmount, currency } }: { order: Order }) {
  return (
    cartAmount !== null && (
      <TextLink href={withQuery('/orders', { cartId })}>
        {t('In a cart of {amount}', { amount: formatMoney(cartAmount, currency) })}
      </TextLink>
    )
  );
}

export function orderColumns({ showsSale }: { showsSale: boolean }): Column<Order>[] {
  return [
    {
      title: t('Order'),
      cell: ({ id, saleId }) => (
        <TwoLines below={showsSale && saleId}>
          <OrderLink id={id} />
        </TwoLines>
      ),
    },
    { title: t('Status'), cell: (order) => <OrderStatus order={order} /> },
    { title: t('Buyer'), wraps: true, cell: ({ buyerId }) => buyerId },
    { title: t('Item'), cell: unitsOf },
    {
      title: t('Amount'),
      isNumber: true,
      cell: (order) => (
        <TwoLines below={<CartLink order={order} />}>{formatMoney(order.amount, order.currency)}</TwoLines>
      ),
    },
    timeColumn(t('Ordered'), (order) => order.createdAt),
  ];
}
