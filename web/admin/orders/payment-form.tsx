import { Alert, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { notifications } from '@mantine/notifications';
import { formatMoney } from '../../shared/format.js';
import { toMajor, toMinor } from '../../shared/money.js';
import { t } from '../../shared/text.js';
import { path, readAll, request, withQuery } from '../api/requests.js';
import type { Order, Payment } from '../api/types.js';
import { ActionForm } from '../parts/actions.js';
import { closeDialog } from '../parts/dialog.js';
import { amountError, MoneyField, required } from '../parts/fields.js';
import type { Question } from '../parts/question.js';

const MAX_NAMED_ORDERS = 5;

/** Signed, and nothing if left empty. */
function adjustmentOf(typed: string, currency: string): number | undefined {
  const text = typed.normalize('NFKC').trim() || '0';
  const size = toMinor(text.replace(/^-/, ''), currency);
  return size && text.startsWith('-') ? -size : size;
}

/** The service takes one reference on several orders, since one transfer may pay for them all. */
async function questionIfUsed(reference: string, order: Order): Promise<Question | undefined> {
  const payments = await readAll<Payment>(withQuery('/payments', { reference, test: String(order.test) }));
  const others = payments.filter(({ orderId }) => orderId !== (order.cartId ?? order.id));
  if (others.length === 0) return undefined;
  const named = others.map(({ orderId, amount, currency }) => `${orderId} (${formatMoney(amount, currency)})`);
  return {
    title: t('This reference is on another order'),
    consequence: t(
      '{reference} is already recorded on order {orders}. Go on only if that money covers this order too.',
      {
        reference,
        orders: named
          .toSpliced(MAX_NAMED_ORDERS, Infinity, ...(named.length > MAX_NAMED_ORDERS ? ['…'] : []))
          .join(', '),
      },
    ),
    yes: t('Record it here too'),
  };
}

function report({ status }: Payment): void {
  closeDialog();
  if (status !== 'refund_due') return;
  notifications.show({
    color: 'orange',
    autoClose: false,
    closeButtonProps: { 'aria-label': t('Close') },
    message: t('The money is recorded, but could not buy this order. It is a refund due.'),
  });
}

export function PaymentForm({ order, isClosed }: { order: Order; isClosed: boolean }) {
  const { cartId, currency, checkoutAdjustment } = order;
  const due = order.cartAmount ?? order.amount;
  const form = useForm({
    initialValues: {
      provider: '',
      reference: '',
      amount: toMajor(due + checkoutAdjustment, currency) as string,
      extras: toMajor(checkoutAdjustment, currency) as string,
    },
    validate: {
      provider: required,
      reference: required,
      amount: (typed) => amountError(typed, currency),
      extras: (typed) => (adjustmentOf(typed, currency) === undefined ? amountError(typed, currency) : null),
    },
  });
  const amount = toMinor(form.values.amount, currency);
  const adjustment = adjustmentOf(form.values.extras, currency);
  const isMismatch = amount !== undefined && adjustment !== undefined && amount - adjustment !== due;
  const reference = form.values.reference.trim();
  const body = { provider: form.values.provider.trim(), reference, amount, adjustment, currency };
  const owed = { amount: formatMoney(due, currency) };
  const mismatch = cartId
    ? t('This does not come to the cart’s {amount}. It would pay none of its orders, and would be a refund due.', owed)
    : t('This does not come to the order’s {amount}. It would not pay the order, and would be a refund due.', owed);
  const paid = cartId ? t('The cart is paid.') : t('The order is paid.');
  return (
    <ActionForm
      form={form}
      submit={t('Record payment')}
      question={() => questionIfUsed(reference, order)}
      run={() => request<Payment>('POST', path`/orders/${order.id}/payments`, { body })}
      done={({ status }) => (status === 'applied' ? paid : '')}
      onDone={report}
    >
      <Text size="sm">
        {t('For money that arrived some other way, such as a bank transfer. This cannot be undone.')}
      </Text>
      {cartId && <Text size="sm">{t('One payment is for the whole cart, which comes to {amount}.', owed)}</Text>}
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
      {(isClosed || isMismatch) && (
        <Alert color="orange" role="status">
          {isClosed ? t('The sale has closed, so this money would be a refund due.') : mismatch}
        </Alert>
      )}
    </ActionForm>
  );
}
