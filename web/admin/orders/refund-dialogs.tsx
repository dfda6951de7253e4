import { Alert, Button, Checkbox, type CheckboxGroupProps, Group, Stack, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useState } from 'react';
import { formatMoney, formatTime } from '../../shared/format.js';
import { toMajor, toMinor } from '../../shared/money.js';
import { t } from '../../shared/text.js';
import { path, Refusal, request } from '../api/requests.js';
import { callerName } from '../api/session.js';
import type { Order, Payment } from '../api/types.js';
import { ActionForm } from '../parts/actions.js';
import { closeDialog } from '../parts/dialog.js';
import { amountError, MoneyField } from '../parts/fields.js';
import { Loaded } from '../parts/states.js';
import { unitsOf } from './order-columns.js';
import { readPayment, type RefundFacts, useRefundFacts } from './refund-facts.js';

function refund({ id }: Payment, body: { refundedAmount: number; orderIds: string[]; restock: boolean }) {
  return request<Payment>('POST', path`/payments/${id}/refund`, { body });
}

function refundedPart({ amount, refundedAmount, currency }: Payment): string {
  return t('{part} of {total} is refunded.', {
    part: formatMoney(refundedAmount, currency),
    total: formatMoney(amount, currency),
  });
}

function restockAdvice(isSaleOver: boolean): string {
  return isSaleOver
    ? t('The sale has ended, so they only go back into its stock, and nobody can buy them.')
    : t('Only if they were not shipped, or have come back.');
}

function OrderChoice({ orders, ...group }: { orders: Order[] } & Omit<CheckboxGroupProps, 'children'>) {
  return (
    <Checkbox.Group label={t('Orders returned')} {...group}>
      <Stack gap="xs" my="xs">
        {orders.map((order) => (
          <Checkbox
            key={order.id}
            value={order.id}
            label={`${unitsOf(order)} · ${formatMoney(order.amount, order.currency)}`}
          />
        ))}
      </Stack>
    </Checkbox.Group>
  );
}

function RefundForm({ payment, orders, isSaleOver }: RefundFacts) {
  const { refundedAmount, currency, provider, reference } = payment;
  const left = payment.amount - refundedAmount;
  const paidOrders = orders.filter(({ status }) => status === 'paid' && payment.reason === null);
  const form = useForm({
    initialValues: { amount: toMajor(left, currency) as string, orderIds: [] as string[], restock: false },
    validate: {
      amount(typed, { orderIds }) {
        const amount = toMinor(typed, currency);
        if (amount === undefined) return amountError(typed, currency);
        if (amount > left) return t('Only {amount} is left to refund', { amount: formatMoney(left, currency) });
        // Nothing is enough for an order whose money the provider has reported already.
        const isNothing = amount === 0 && left > 0 && (refundedAmount === 0 || orderIds.length === 0);
        return isNothing ? t('Enter an amount above 0') : null;
      },
    },
  });
  const amount = toMinor(form.values.amount, currency);
  const isWhole = amount === left;
  const returnedIds = isWhole ? paidOrders.map(({ id }) => id) : form.values.orderIds;
  const record = async () => {
    // The service takes a total, which would swallow a refund made since the last reading.
    if ((await readPayment(payment)).refundedAmount !== refundedAmount) throw new Refusal('invalid_state');
    return refund(payment, {
      refundedAmount: refundedAmount + amount!,
      orderIds: returnedIds,
      restock: form.values.restock && returnedIds.length > 0,
    });
  };
  return (
    <ActionForm isDangerous form={form} submit={t('Record refund')} run={record} done={refundedPart}>
      <MoneyField
        data-autofocus
        label={t('Amount of this refund')}
        description={refundedAmount > 0 && refundedPart(payment)}
        currency={currency}
        {...form.getInputProps('amount')}
      />
      {paidOrders.length > 0 && (
        <OrderChoice
          orders={paidOrders}
          description={isWhole ? t('Refunding everything takes back every order.') : t('The others stay paid.')}
          disabled={isWhole}
          value={returnedIds}
          onChange={(ids) => form.setFieldValue('orderIds', ids)}
        />
      )}
      {returnedIds.length > 0 && (
        <Checkbox
          label={t('Put the units on sale again')}
          description={restockAdvice(isSaleOver)}
          {...form.getInputProps('restock', { type: 'checkbox' })}
        />
      )}
      {amount !== undefined && amount > 0 && amount <= left && (
        <Text size="sm">
          {t(
            'This moves no money. First refund {amount} at {provider}, reference {reference}. Then record it here, which cannot be undone.',
            { amount: formatMoney(amount, currency), provider, reference },
          )}
        </Text>
      )}
    </ActionForm>
  );
}

function RefundedMeanwhile({ facts: { payment, recorded }, onGoOn }: { facts: RefundFacts; onGoOn: () => void }) {
  const isDone = payment.status === 'refunded';
  return (
    <Stack>
      <Alert color="orange" title={isDone ? t('Refunded already. Send no money') : t('Its refunds have just changed')}>
        {recorded
          ? t('{name} recorded a refund at {time}.', {
              name: callerName(recorded),
              time: formatTime(recorded.createdAt),
            })
          : t('The activity log names nobody, so the payment provider may have reported it.')}{' '}
        {refundedPart(payment)}
      </Alert>
      <Group justify="end" gap="xs">
        {!isDone && (
          <Button variant="default" onClick={onGoOn}>
            {t('Record a further refund')}
          </Button>
        )}
        <Button onClick={closeDialog}>{t('Done')}</Button>
      </Group>
    </Stack>
  );
}

export function RefundDialog({ listed }: { listed: Payment }) {
  const [seenAmount, setSeenAmount] = useState(listed.refundedAmount);
  return (
    <Loaded query={useRefundFacts(listed)}>
      {(facts) =>
        facts.payment.status === 'refunded' || facts.payment.refundedAmount !== seenAmount ? (
          <RefundedMeanwhile facts={facts} onGoOn={() => setSeenAmount(facts.payment.refundedAmount)} />
        ) : (
          <RefundForm {...facts} />
        )
      }
    </Loaded>
  );
}

function RestockForm({ payment, orders, isSaleOver }: RefundFacts) {
  const returned = orders.filter(({ status }) => status === 'refunded');
  const [orderIds, setOrderIds] = useState(returned.length === 1 ? [returned[0]!.id] : []);
  if (returned.length === 0) return <Text size="sm">{t('No order of this payment has been returned.')}</Text>;
  return (
    <ActionForm
      isDangerous
      isDisabled={orderIds.length === 0}
      submit={t('Restock')}
      run={() => refund(payment, { refundedAmount: payment.refundedAmount, orderIds, restock: true })}
      done={t('The units are back in stock.')}
    >
      <OrderChoice orders={returned} description={restockAdvice(isSaleOver)} value={orderIds} onChange={setOrderIds} />
      <Text size="sm">
        {t('Do this once the goods are back. Units that were restocked before are not added twice.')}
      </Text>
    </ActionForm>
  );
}

export function RestockDialog({ listed }: { listed: Payment }) {
  return <Loaded query={useRefundFacts(listed)}>{(facts) => <RestockForm {...facts} />}</Loaded>;
}
