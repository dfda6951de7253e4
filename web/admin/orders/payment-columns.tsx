import { Text } from '@mantine/core';
import { formatMoney } from '../../shared/format.js';
import { DISPUTE_STATUSES, PAYMENT_STATUSES, Status } from '../../shared/statuses.js';
import { nameOf, t } from '../../shared/text.js';
import { REASONS } from '../api/names.js';
import type { Payment } from '../api/types.js';
import { IN_ROW, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { TwoLines } from '../parts/layout.js';
import { sum } from '../parts/sum.js';
import { type Column, timeColumn } from '../parts/tables.js';
import { TestMark } from '../parts/test-mark.js';
import { DisputeDialog } from './dispute-dialog.js';
import { ApplyDialog } from './apply-dialog.js';
import { RefundDialog, RestockDialog } from './refund-dialogs.js';
import { useOrdersOf } from './refund-facts.js';

const APPLICABLE_REASONS: Payment['reason'][] = ['amount_mismatch', 'late', 'cancelled', 'duplicate'];

/** Offered while returned units are not back in stock, which only the orders know. */
function Restock({ payment }: { payment: Payment }) {
  const { data: orders = [], isError } = useOrdersOf(payment);
  const restocked = sum(orders, (order) => order.restockedQuantity);
  if (isError || restocked < sum(orders, (order) => order.returnedQuantity)) {
    const open = () => openDialog(t('Put the units on sale again'), <RestockDialog listed={payment} />);
    return (
      <RoleButton needs="shop" {...IN_ROW} onClick={open}>
        {t('Restock')}
      </RoleButton>
    );
  }
  return (
    restocked > 0 && (
      <Text span size="sm" c="dimmed" px="xs">
        {t('Restocked: {count}', { count: restocked })}
      </Text>
    )
  );
}

function RefundButtons({ payment, hasReturns }: { payment: Payment; hasReturns: boolean }) {
  const { status, reason, refundedAmount } = payment;
  // With any other reason, the payment never bought any units.
  const mayHaveReturns =
    reason === 'refund_failed' || (reason === null && (status === 'refunded' || refundedAmount > 0 || hasReturns));
  const mayBeApplied =
    status === 'refund_due' && refundedAmount === 0 && !payment.test && APPLICABLE_REASONS.includes(reason);
  return (
    <>
      {mayBeApplied && (
        <RoleButton
          needs="shop"
          {...IN_ROW}
          onClick={() => openDialog(t('Apply payment'), <ApplyDialog payment={payment} />)}
        >
          {t('Apply payment')}
        </RoleButton>
      )}
      {mayHaveReturns && <Restock payment={payment} />}
      {status !== 'refunded' && (
        <RoleButton
          needs="shop"
          {...IN_ROW}
          onClick={() => openDialog(t('Record refund'), <RefundDialog listed={payment} />)}
        >
          {t('Record refund')}
        </RoleButton>
      )}
      {payment.amount > 0 && (
        <RoleButton
          needs="shop"
          {...IN_ROW}
          onClick={() => openDialog(t('Record dispute'), <DisputeDialog payment={payment} />)}
        >
          {t('Dispute')}
        </RoleButton>
      )}
    </>
  );
}

function Amount({
  payment: { amount, adjustment, refundedAmount, dispute, dueAmount, currency },
}: {
  payment: Payment;
}) {
  const notes = (
    <>
      <div>
        {adjustment !== 0 && t('Difference from the order: {amount}', { amount: formatMoney(adjustment, currency) })}
      </div>
      <b>{refundedAmount > 0 && t('{amount} refunded', { amount: formatMoney(refundedAmount, currency) })}</b>
      <div>{dispute && t('{amount} disputed', { amount: formatMoney(dispute.amount, currency) })}</div>
      <div>{dispute && dueAmount > 0 && t('{amount} still due', { amount: formatMoney(dueAmount, currency) })}</div>
    </>
  );
  return <TwoLines below={notes}>{formatMoney(amount, currency)}</TwoLines>;
}

/** Units can go back with no money, and only their order tells of that. */
export function paymentColumns({ hasReturns = false } = {}): Column<Payment>[] {
  return [
    {
      title: t('Reference'),
      wraps: true,
      cell: ({ provider, reference }) => <TwoLines below={provider}>{reference}</TwoLines>,
    },
    {
      title: t('Status'),
      cell: ({ status, reason, dispute, test }) => (
        <TwoLines below={reason && nameOf(reason, REASONS)}>
          <TestMark of={{ test }}>
            <Status of={PAYMENT_STATUSES} value={status} />
            {dispute && <Status of={DISPUTE_STATUSES} value={dispute.status} />}
          </TestMark>
        </TwoLines>
      ),
    },
    {
      title: t('Amount'),
      isNumber: true,
      cell: (payment) => <Amount payment={payment} />,
    },
    timeColumn(t('Received'), (payment) => payment.createdAt),
    { cell: (payment) => <RefundButtons payment={payment} hasReturns={hasReturns} /> },
  ];
}
