import { Checkbox, Text } from '@mantine/core';
import { useInputState } from '@mantine/hooks';
import { formatMoney } from '../../shared/format.js';
import { PAYMENT_STATUSES, Status } from '../../shared/statuses.js';
import { nameOf, t, type Text as Phrase } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import type { Payment } from '../api/types.js';
import { ActionForm, confirm, IN_ROW, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { TwoLines } from '../parts/layout.js';
import { type Column, timeColumn } from '../parts/tables.js';

const REASONS: Record<string, Phrase> = {
  amount_mismatch: 'Wrong amount or currency',
  late: 'Paid too late',
  cancelled: 'The order was cancelled',
  duplicate: 'Paid twice',
  unknown_order: 'No such order',
};

function refund({ id }: Payment, restock: boolean): Promise<unknown> {
  return request('POST', path`/payments/${id}/refund`, { body: { restock } });
}

function RefundForm({ payment }: { payment: Payment }) {
  const [restock, setRestock] = useInputState(false);
  const { amount, currency, provider, reference } = payment;
  return (
    <ActionForm
      isDangerous
      submit={t('Record refund')}
      run={() => refund(payment, restock)}
      done={t('The refund is recorded.')}
    >
      <Text size="sm">
        {t(
          'This moves no money. First refund {amount} at {provider}, reference {reference}. Then record it here, which cannot be undone.',
          {
            amount: formatMoney(amount, currency),
            provider,
            reference,
          },
        )}
      </Text>
      {payment.status === 'applied' && (
        <Checkbox
          label={t('Put the units on sale again')}
          description={t('Only if they were not shipped, or have come back.')}
          checked={restock}
          onChange={setRestock}
        />
      )}
    </ActionForm>
  );
}

function RefundButton({ payment }: { payment: Payment }) {
  if (payment.status !== 'refunded') {
    return (
      <RoleButton
        needs="shop"
        {...IN_ROW}
        onClick={() => openDialog(t('Record refund'), <RefundForm payment={payment} />)}
      >
        {t('Record refund')}
      </RoleButton>
    );
  }
  const restock = () =>
    confirm(
      t('Put the units on sale again'),
      t('Do this once the goods are back. Units that were restocked before are not added twice.'),
      {
        submit: t('Restock'),
        run: () => refund(payment, true),
        done: t('Saved.'),
      },
    );
  // A payment with a reason never bought any units.
  return (
    payment.reason === null && (
      <RoleButton needs="shop" {...IN_ROW} onClick={restock}>
        {t('Restock')}
      </RoleButton>
    )
  );
}

export function paymentColumns(): Column<Payment>[] {
  return [
    {
      title: t('Reference'),
      wraps: true,
      cell: ({ provider, reference }) => <TwoLines below={provider}>{reference}</TwoLines>,
    },
    {
      title: t('Status'),
      cell: ({ status, reason }) => (
        <TwoLines below={reason && nameOf(reason, REASONS)}>
          <Status of={PAYMENT_STATUSES} value={status} />
        </TwoLines>
      ),
    },
    {
      title: t('Amount'),
      isNumber: true,
      cell: ({ amount, adjustment, currency }) => (
        <TwoLines
          below={adjustment !== 0 && t('{amount} from checkout', { amount: formatMoney(adjustment, currency) })}
        >
          {formatMoney(amount, currency)}
        </TwoLines>
      ),
    },
    timeColumn(t('Received'), (payment) => payment.createdAt),
    { cell: (payment) => <RefundButton payment={payment} /> },
  ];
}
