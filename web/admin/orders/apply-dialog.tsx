import { Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { formatMoney } from '../../shared/format.js';
import { t } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import type { Order, Payment } from '../api/types.js';
import { ActionForm } from '../parts/actions.js';
import { required } from '../parts/fields.js';
import type { Question } from '../parts/question.js';

export function ApplyDialog({ payment }: { payment: Payment }) {
  const { id, amount, currency } = payment;
  const form = useForm({ initialValues: { orderId: payment.orderId }, validate: { orderId: required } });
  const orderId = form.values.orderId.trim();
  const question = async (): Promise<Question | undefined> => {
    const order = await request<Order>('GET', path`/orders/${orderId}`);
    const due = order.cartAmount ?? order.amount;
    if (order.currency !== currency || (due === amount && orderId === payment.orderId)) return undefined;
    return {
      title: t('Let this payment buy the order?'),
      consequence: t('The order of {buyer} costs {due}, and the payment is {amount}. Any difference is accepted.', {
        buyer: order.buyerId,
        due: formatMoney(due, currency),
        amount: formatMoney(amount, currency),
      }),
      yes: t('Apply it'),
    };
  };
  return (
    <ActionForm
      isDangerous
      form={form}
      submit={t('Apply payment')}
      question={question}
      run={() => request('POST', path`/payments/${id}/apply`, { body: { orderId } })}
      done={t('The payment has bought the order.')}
    >
      <TextInput
        data-autofocus
        label={t('Order ID')}
        description={t('An unpaid or expired order of the same sale.')}
        autoComplete="off"
        {...form.getInputProps('orderId')}
      />
      <Text size="sm">{t('The order becomes paid, and this money is no longer due for a refund.')}</Text>
    </ActionForm>
  );
}
