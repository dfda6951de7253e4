import { IconReceipt } from '@tabler/icons-react';
import { Redirect } from 'wouter';
import { formatCount, formatMoney } from '../../shared/format.js';
import { ORDER_STATUSES, Status, statusOptions } from '../../shared/statuses.js';
import { t } from '../../shared/text.js';
import { path, withQuery } from '../api/requests.js';
import type { Order } from '../api/types.js';
import { FilterBar, useFilters } from '../parts/filters.js';
import { Page, Panel, TextLink, TwoLines } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { PagedTable, timeColumn } from '../parts/tables.js';

const ORDERS_EVERY_MS = 10_000;

/** Of one sale, or of all. */
export function OrderSearch({ saleId }: { saleId?: string }) {
  const { orderId, buyerId, sku, status } = useFilters();
  // A payment provider's statement shows the id as fs_<id> or fs_<id>_<suffix>.
  const wantedId = orderId?.trim().replace(/^fs_(\d+).*/, '$1');
  if (wantedId) return <Redirect to={path`/orders/${wantedId}`} replace />;
  return (
    <Panel flush>
      <FilterBar
        filters={[
          { name: 'orderId', label: t('Order ID') },
          { name: 'buyerId', label: t('Buyer ID') },
          { name: 'sku', label: t('SKU') },
          { name: 'status', label: t('Status'), options: statusOptions(ORDER_STATUSES) },
        ]}
      />
      <PagedTable<Order>
        url={withQuery('/orders', { saleId, buyerId, sku, status })}
        everyMs={ORDERS_EVERY_MS}
        keyOf={({ id }) => id}
        columns={[
          {
            title: t('Order'),
            cell: (order) => (
              <TwoLines below={!saleId && order.saleId}>
                <TextLink href={path`/orders/${order.id}`}>{order.id}</TextLink>
              </TwoLines>
            ),
          },
          { title: t('Status'), cell: (order) => <Status of={ORDER_STATUSES} value={order.status} /> },
          { title: t('Buyer'), wraps: true, cell: (order) => order.buyerId },
          { title: t('Item'), cell: (order) => `${order.sku} × ${formatCount(order.quantity)}` },
          { title: t('Amount'), isNumber: true, cell: (order) => formatMoney(order.amount, order.currency) },
          timeColumn(t('Ordered'), (order) => order.createdAt),
        ]}
        empty={
          (buyerId ?? sku ?? status) ? (
            <Empty icon={IconReceipt} title={t('No order matches')}>
              {t('A buyer ID or a SKU must match exactly, in capitals and spaces too.')}
            </Empty>
          ) : (
            <Empty icon={IconReceipt} title={t('No orders yet')} />
          )
        }
      />
    </Panel>
  );
}

export function OrdersPage() {
  return (
    <Page title={t('Orders')}>
      <OrderSearch />
    </Page>
  );
}
