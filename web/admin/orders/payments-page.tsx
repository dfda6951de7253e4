import { IconCircleCheck, IconCreditCard } from '@tabler/icons-react';
import { PAYMENT_STATUSES, statusOptions } from '../../shared/statuses.js';
import { t } from '../../shared/text.js';
import { REASONS } from '../api/names.js';
import { withQuery } from '../api/requests.js';
import type { Payment } from '../api/types.js';
import { FilterBar, testFilter, useFilters } from '../parts/filters.js';
import { Page, Panel, TwoLines } from '../parts/layout.js';
import { EmptyOfSale } from '../parts/states.js';
import { PagedTable } from '../parts/tables.js';
import { OrderLink } from './order-columns.js';
import { paymentColumns } from './payment-columns.js';
import { SettlementButton } from './settlement-form.js';

export function PaymentsPage() {
  const { status, reason, buyerId, ...typed } = useFilters();
  const [reference, provider, saleId] = [typed.reference, typed.provider, typed.saleId].map((text) => text?.trim());
  // A test sale can hold real money too, and its list shows both.
  const test = saleId ? undefined : typed.test;
  const reasons = Object.entries(REASONS).map(([value, name]) => ({ value, label: t(name) }));
  return (
    <Page
      title={t('Payments and refunds')}
      about={t(
        'Money that could not buy its order is a refund due. Choose Record refund before you send any back: it shows whether a colleague already has.',
      )}
      actions={<SettlementButton />}
    >
      <Panel flush>
        <FilterBar
          filters={[
            { name: 'status', label: t('Status'), options: statusOptions(PAYMENT_STATUSES) },
            { name: 'reason', label: t('Reason'), options: reasons },
            { name: 'provider', label: t('Paid through') },
            { name: 'reference', label: t('Reference') },
            { name: 'buyerId', label: t('Buyer ID') },
            { name: 'saleId', label: t('Sale ID') },
            ...(saleId ? [] : [testFilter()]),
          ]}
        />
        <PagedTable<Payment>
          url={withQuery('/payments', { status, reason, provider, reference, buyerId, saleId, test })}
          keyOf={({ id }) => id}
          columns={[
            {
              title: t('Order'),
              cell: ({ orderId, saleId }) => (
                <TwoLines below={saleId}>{saleId ? <OrderLink id={orderId} /> : orderId}</TwoLines>
              ),
            },
            ...paymentColumns(),
          ]}
          empty={
            status === 'refund_due' && !(reference || buyerId || provider || reason || test) ? (
              <EmptyOfSale
                saleId={saleId}
                icon={IconCircleCheck}
                title={saleId ? t('No refunds are due in this sale') : t('No refunds are due')}
              />
            ) : (
              <EmptyOfSale saleId={saleId} icon={IconCreditCard} title={t('No payments found')}>
                {status && t('A payment with another status is not shown.')}
              </EmptyOfSale>
            )
          }
        />
      </Panel>
    </Page>
  );
}
