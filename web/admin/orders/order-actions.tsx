import { Alert, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { formatMoney } from '../../shared/format.js';
import { toMajor, toMinor } from '../../shared/money.js';
import { t } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import type { Order, Payment } from '../api/types.js';
import { ActionForm, confirm, RoleButton } from '../parts/actions.js';
import { closeDialog, openDialog } from '../parts/dialog.js';
import { amountError, MoneyField, required, TimeField } from '../parts/fields.js';
import { BanButton } from '../settings/bans-page.js';

/** Signed, and nothing if left empty. */
function adjustmentOf(typed: string, currency: string): number | undefined {
  const text = typed.normalize('NFKC').trim() || '0';
  const size = toMinor(text.replace(/^-/, ''), currency);
  return size && text.startsWith('-') ? -size : size;
}

function PaymentForm({ order: { id, amount, currency } }: { order: Order }) {
  const form = useForm({
    initialValues: { provider: '', reference: '', amount: toMajor(amount, currency) as string, extras: '0' },
    validate: {
      provider: required,
      reference: required,
      amount: (typed) => amountError(typed, currency),
      extras: (typed) => (adjustmentOf(typed, currency) === undefined ? amountError(typed, currency) : null),
    },
  });
  const paid = toMinor(form.values.amount, currency);
  const adjustment = adjustmentOf(form.values.extras, currency);
  const isMismatch = paid !== undefined && adjustment !== undefined && paid - adjustment !== amount;
  const record = () => {
    const { provider, reference } = form.values;
    const body = {
      provider: provider.trim(),
      reference: reference.trim(),
      amount: paid,
      adjustment,
      currency,
    };
    return request<Payment>('POST', path`/orders/${id}/payments`, { body });
  };
  const report = ({ status }: Payment) => {
    closeDialog();
    notifications.show(
      status === 'applied'
        ? { color: 'green', message: t('The order is paid.') }
        : {
            color: 'orange',
            autoClose: false,
            closeButtonProps: { 'aria-label': t('Close') },
            message: t('The money is recorded, but could not buy this order. It is a refund due.'),
          },
    );
  };
  return (
    <ActionForm form={form} submit={t('Record payment')} run={record} onDone={report}>
      <Text size="sm">
        {t('For money that arrived some other way, such as a bank transfer. This cannot be undone.')}
      </Text>
      <TextInput data-autofocus label={t('Paid through')} placeholder="bank" {...form.getInputProps('provider')} />
      <TextInput label={t('Reference')} {...form.getInputProps('reference')} />
      <MoneyField label={t('Amount')} currency={currency} {...form.getInputProps('amount')} />
      <MoneyField
        label={t('Of which shipping or tax')}
        description={t('With a minus for a coupon.')}
        inputMode="text"
        currency={currency}
        {...form.getInputProps('extras')}
      />
      {isMismatch && (
        <Alert color="orange" role="status">
          {t('This does not come to the order’s {amount}. It would not pay the order, and would be a refund due.', {
            amount: formatMoney(amount, currency),
          })}
        </Alert>
      )}
    </ActionForm>
  );
}

function DeadlineForm({ order }: { order: Order }) {
  const form = useForm({ initialValues: { expiresAt: order.expiresAt }, validate: { expiresAt: required } });
  return (
    <ActionForm
      form={form}
      submit={t('Save')}
      run={() => request('PATCH', path`/orders/${order.id}`, { body: form.values })}
      done={t('Saved.')}
    >
      <TimeField data-autofocus label={t('Pay by')} {...form.getInputProps('expiresAt')} />
    </ActionForm>
  );
}

export function OrderActions({ order }: { order: Order }) {
  const isUnpaid = order.status === 'pending_payment';
  const isPayable = isUnpaid || order.status === 'expired';
  const cancel = () =>
    confirm(
      t('Cancel this order?'),
      t('Any units that it holds go on sale again, and a later payment becomes a refund due. This cannot be undone.'),
      {
        submit: t('Cancel order'),
        run: () => request('POST', path`/orders/${order.id}/cancel`),
        done: t('The order is cancelled.'),
      },
    );
  return (
    <>
      {isPayable && (
        <RoleButton needs="shop" onClick={() => openDialog(t('Record payment'), <PaymentForm order={order} />)}>
          {t('Record payment')}
        </RoleButton>
      )}
      {isUnpaid && (
        <RoleButton needs="shop" onClick={() => openDialog(t('Change deadline'), <DeadlineForm order={order} />)}>
          {t('Change deadline')}
        </RoleButton>
      )}
      {(isPayable || (order.status === 'paid' && order.amount === 0)) && (
        <RoleButton needs="shop" onClick={cancel}>
          {t('Cancel order')}
        </RoleButton>
      )}
      <BanButton buyerId={order.buyerId} />
    </>
  );
}
