import { SegmentedControl, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { formatMoney } from '../../shared/format.js';
import { toMajor, toMinor } from '../../shared/money.js';
import { DISPUTE_STATUSES, statusOptions } from '../../shared/statuses.js';
import { t } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import type { Payment } from '../api/types.js';
import { ActionForm } from '../parts/actions.js';
import { amountError, MoneyField } from '../parts/fields.js';

export function DisputeDialog({ payment }: { payment: Payment }) {
  const { id, dispute, currency } = payment;
  const form = useForm({
    initialValues: {
      status: (dispute?.status ?? 'open') as string,
      amount: toMajor((dispute ?? payment).amount, currency) as string,
    },
    validate: {
      amount(typed) {
        const amount = toMinor(typed, currency);
        if (amount === undefined) return amountError(typed, currency);
        if (amount === 0) return t('Enter an amount above 0');
        return amount > payment.amount
          ? t('Only {amount} was paid', { amount: formatMoney(payment.amount, currency) })
          : null;
      },
    },
  });
  const body = { status: form.values.status, amount: toMinor(form.values.amount, currency) };
  return (
    <ActionForm
      form={form}
      submit={t('Record dispute')}
      run={() => request<Payment>('PUT', path`/payments/${id}/dispute`, { body })}
      done={t('The dispute is recorded.')}
    >
      <Text size="sm">
        {t(
          'While a dispute is open, and once it is lost, the shop no longer has that money. The order stays as it is.',
        )}
      </Text>
      <SegmentedControl
        aria-label={t('Status')}
        data={statusOptions(DISPUTE_STATUSES)}
        {...form.getInputProps('status')}
      />
      <MoneyField label={t('Amount disputed')} currency={currency} {...form.getInputProps('amount')} />
    </ActionForm>
  );
}
