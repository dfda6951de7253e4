import { IconReceipt } from '@tabler/icons-react';
import { Redirect } from 'wouter';
import { ORDER_STATUSES, statusOptions } from '../../shared/statuses.js';
import { t } from '../../shared/text.js';
import { path, withQuery } from '../api/requests.js';
import type { Order } from '../api/types.js';
import { FilterBar, testFilter, useFilters } from '../parts/filters.js';
import { Page, Panel } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { PagedTable } from '../parts/tables.js';
import { EraseButton } from './erase-buyer.js';
import { orderColumns } from './order-columns.js';

/** Of one sale, or of all. */
export function OrderSearch({ saleId }: { saleId?: string }) {
  const { orderId, cartId, buyerId, sku, status, test } = useFilters();
  // A sale or a cart is real or a test already.
  const mayBeEither = !saleId && !cartId;
  // A payment provider's statement shows the id as fs_<id> or fs_<id>_<suffix>.
  const wantedId = orderId?.trim().replace(/^fs_(\d+).*/, '$1');
  if (wantedId) return <Redirect to={path`/orders/${wantedId}`} replace />;
  return (
    <Panel flush>
      <FilterBar
        filters={[
          { name: 'orderId', label: t('Order ID') },
          // Reached by an order's link, so that a shop with no carts never sees it.
          ...(cartId ? [{ name: 'cartId', label: t('Cart ID') }] : []),
          { name: 'buyerId', label: t('Buyer ID') },
          { name: 'sku', label: t('SKU') },
          { name: 'status', label: t('Status'), options: statusOptions(ORDER_STATUSES) },
          ...(mayBeEither ? [testFilter()] : []),
        ]}
      />
      <PagedTable<Order>
        url={withQuery('/orders', {
          saleId,
          buyerId,
          sku,
          status,
          cartId: cartId?.trim(),
          test: mayBeEither ? test : null,
        })}
        keyOf={({ id }) => id}
        columns={orderColumns({ showsSale: !saleId })}
        empty={
          (buyerId ?? sku ?? status ?? cartId ?? test) ? (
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
  const { buyerId } = useFilters();
  return (
    <Page title={t('Orders')} actions={<EraseButton buyerId={buyerId} />}>
      <OrderSearch />
    </Page>
  );
}
