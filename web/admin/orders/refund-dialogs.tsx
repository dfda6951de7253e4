import { Alert, Button, Checkbox, Group, Stack, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useState } from 'react';
import { formatMoney, formatTime } from '../../shared/format.js';
import { toMajor, toMinor } from '../../shared/money.js';
import { randomId } from '../../shared/random-id.js';
import { t } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import { callerName } from '../api/session.js';
import type { Payment, Refund } from '../api/types.js';
import { ActionForm } from '../parts/actions.js';
import { closeDialog } from '../parts/dialog.js';
import { amountError, MoneyField } from '../parts/fields.js';
import { Loaded } from '../parts/states.js';
import { type RefundFacts, useRefundFacts } from './refund-facts.js';
import { allOf, type Chosen, chosenOf, priceOf, UnitChoice } from './unit-choice.js';

/** The service takes a total, so it is told which one the operator saw, and refuses if that has changed. */
function refund({ id, refundedAmount }: Payment, body: Refund, retryKey: string) {
  return request<Payment>('POST', path`/payments/${id}/refund`, {
    body: { ...body, previousRefundedAmount: refundedAmount },
    retryKey,
  });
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

function RefundForm({ payment, orders, isSaleOver }: RefundFacts) {
  const { refundedAmount, currency, provider, reference } = payment;
  const left = payment.amount - refundedAmount;
  const disputed = payment.dispute && payment.dispute.status !== 'won' ? payment.dispute.amount : 0;
  const [retryKey] = useState(() => randomId());
  // As first read, so that a second try after a lost reply sends the same totals.
  const [offers] = useState(() =>
    orders
      .filter(({ status }) => status === 'paid' && payment.reason === null)
      .map((order) => ({ order, units: order.quantity - order.returnedQuantity })),
  );
  const [ticked, setTicked] = useState<Chosen>(left === 0 ? allOf(offers) : {});
  const form = useForm({
    initialValues: { amount: toMajor(Math.max(0, left - disputed), currency) as string, restock: false },
    validate: {
      amount(typed) {
        const amount = toMinor(typed, currency);
        if (amount === undefined) return amountError(typed, currency);
        if (amount > left) return t('Only {amount} is left to refund', { amount: formatMoney(left, currency) });
        // Nothing is enough for free units, and for those whose money the provider has reported already.
        const units = chosenOf(offers, ticked);
        const needsMoney = units.length === 0 || (refundedAmount === 0 && priceOf(units) > 0);
        return amount === 0 && left > 0 && needsMoney ? t('Enter an amount above 0') : null;
      },
    },
  });
  const amount = toMinor(form.values.amount, currency);
  const isWhole = left > 0 && amount === left;
  const chosen = isWhole ? allOf(offers) : ticked;
  const returned = chosenOf(offers, chosen);
  const choose = (next: Chosen) => {
    const price = priceOf(chosenOf(offers, next));
    const isAll = offers.every(({ order, units }) => next[order.id] === units);
    setTicked(next);
    // After a coupon, some units may cost all that is left. Their amount would take back the others too.
    const filled = isAll || left === 0 ? left : price < left ? price : undefined;
    form.setFieldValue('amount', filled === undefined ? '' : toMajor(filled, currency));
  };
  const record = () => {
    const returns = returned.map(({ order, units }) => ({
      orderId: order.id,
      quantity: order.returnedQuantity + units,
      restocked: order.restockedQuantity + (form.values.restock ? units : 0),
    }));
    return refund(payment, { refundedAmount: refundedAmount + amount!, returns }, retryKey);
  };
  return (
    <ActionForm
      isDangerous
      isDisabled={left === 0 && offers.length > 0 && returned.length === 0}
      form={form}
      submit={t('Record refund')}
      run={record}
      done={refundedPart}
    >
      {disputed > 0 && (
        <Alert color="orange">
          {t('A dispute has taken back {amount}. Do not refund that part.', {
            amount: formatMoney(disputed, currency),
          })}
        </Alert>
      )}
      <MoneyField
        data-autofocus
        label={t('Amount of this refund')}
        description={refundedAmount > 0 && refundedPart(payment)}
        currency={currency}
        {...form.getInputProps('amount')}
      />
      {offers.length > 0 && (
        <UnitChoice
          offers={offers}
          description={isWhole ? t('Refunding everything takes back every order.') : t('The others stay paid.')}
          value={chosen}
          onChange={choose}
        />
      )}
      {!isWhole && returned.length > 0 && amount !== undefined && left > 0 && amount !== priceOf(returned) && (
        <Alert color="yellow" role="status">
          {t('The ticked units cost {price}, and you are refunding {amount}. Untick what the buyer keeps.', {
            price: formatMoney(priceOf(returned), currency),
            amount: formatMoney(amount, currency),
          })}
        </Alert>
      )}
      {returned.length > 0 && (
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
  const [retryKey] = useState(() => randomId());
  const [offers] = useState(() =>
    orders
      .map((order) => ({ order, units: order.returnedQuantity - order.restockedQuantity }))
      .filter(({ units }) => units > 0),
  );
  const [chosen, setChosen] = useState<Chosen>(offers.length === 1 ? allOf(offers) : {});
  if (offers.length === 0) {
    return (
      <Text size="sm">
        {orders.some(({ returnedQuantity }) => returnedQuantity > 0)
          ? t('All returned units have been restocked.')
          : t('No order of this payment has been returned.')}
      </Text>
    );
  }
  const returns = chosenOf(offers, chosen).map(({ order, units }) => ({
    orderId: order.id,
    quantity: order.returnedQuantity,
    restocked: order.restockedQuantity + units,
  }));
  return (
    <ActionForm
      isDangerous
      isDisabled={returns.length === 0}
      submit={t('Restock')}
      run={() => refund(payment, { returns }, retryKey)}
      done={t('The units are back in stock.')}
    >
      <UnitChoice offers={offers} description={restockAdvice(isSaleOver)} value={chosen} onChange={setChosen} />
      <Text size="sm">
        {t('Do this once the goods are back. Units that were restocked before are not added twice.')}
      </Text>
    </ActionForm>
  );
}

export function RestockDialog({ listed }: { listed: Payment }) {
  return <Loaded query={useRefundFacts(listed)}>{(facts) => <RestockForm {...facts} />}</Loaded>;
}
