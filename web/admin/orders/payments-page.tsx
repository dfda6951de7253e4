import { IconCircleCheck, IconCreditCard } from '@tabler/icons-react';
import { PAYMENT_STATUSES, statusOptions } from '../../shared/statuses.js';
import { t } from '../../shared/text.js';
import { path, withQuery } from '../api/requests.js';
import type { Payment } from '../api/types.js';
import { FilterBar, useFilters } from '../parts/filters.js';
import { Page, Panel, TextLink, TwoLines } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { PagedTable } from '../parts/tables.js';
import { paymentColumns } from './payment-columns.js';

export function PaymentsPage() {
  const { status, reference, saleId } = useFilters();
  return (
    <Page
      title={t('Payments and refunds')}
      about={t(
        'Money that could not buy its order is a refund due. Refund it at the payment provider, then record that here.',
      )}
    >
      <Panel flush>
        <FilterBar
          filters={[
            { name: 'status', label: t('Status'), options: statusOptions(PAYMENT_STATUSES) },
            { name: 'reference', label: t('Reference') },
            { name: 'saleId', label: t('Sale ID') },
          ]}
        />
        <PagedTable<Payment>
          url={withQuery('/payments', { status, reference: reference?.trim(), saleId: saleId?.trim() })}
          keyOf={({ id }) => id}
          columns={[
            {
              title: t('Order'),
              cell: ({ orderId, saleId }) => (
                <TwoLines below={saleId}>
                  {saleId ? <TextLink href={path`/orders/${orderId}`}>{orderId}</TextLink> : orderId}
                </TwoLines>
              ),
            },
            ...paymentColumns(),
          ]}
          empty={
            status === 'refund_due' && !reference ? (
              <Empty icon={IconCircleCheck} title={t('No refunds are due')} />
            ) : (
              <Empty icon={IconCreditCard} title={t('No payments found')} />
            )
          }
        />
      </Panel>
    </Page>
  );
}
