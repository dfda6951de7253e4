import { Text, Timeline } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { formatCount, formatMoney, formatTime } from '../../shared/format.js';
import { DISPUTE_STATUSES } from '../../shared/statuses.js';
import { t } from '../../shared/text.js';
import { request, withQuery } from '../api/requests.js';
import type { FeedEvent, Order, OrderDetails, Page, Payment } from '../api/types.js';
import { Failure } from '../parts/states.js';

const EVENTS_EVERY_MS = 5000;

type Step = [time: string | null, what: string];

/** Each reading goes on from the last, since the service searches all of the sale's events after the cursor. */
function useEvents(orderId: string) {
  const url = withQuery('/events', { orderId, limit: '1000' });
  return useQuery({
    queryKey: [url],
    async queryFn({ client, queryKey }) {
      const known = client.getQueryData<Page<FeedEvent>>(queryKey);
      const page = await request<Page<FeedEvent>>('GET', withQuery(url, { cursor: known?.nextCursor }));
      return { ...page, data: [...(known?.data ?? []), ...page.data] };
    },
    refetchInterval: EVENTS_EVERY_MS,
  });
}

function editsOf(before: Order | undefined, after: Order): string[] {
  const differs = (name: keyof Order) => before && JSON.stringify(before[name]) !== JSON.stringify(after[name]);
  const edits = [
    differs('checkoutReference') && t('In checkout as {reference}', { reference: after.checkoutReference ?? '' }),
    differs('expiresAt') &&
      t('Deadline moved from {before} to {after}', {
        before: formatTime(before!.expiresAt),
        after: formatTime(after.expiresAt),
      }),
    differs('checkoutAdjustment') &&
      t('Shipping or coupon set to {amount}', { amount: formatMoney(after.checkoutAdjustment, after.currency) }),
    differs('returnedQuantity') && t('Units returned so far: {count}', { count: formatCount(after.returnedQuantity) }),
    differs('restockedQuantity') && t('Restocked: {count}', { count: after.restockedQuantity }),
    differs('metadata') && t('Further data changed'),
  ].filter((edit) => typeof edit === 'string');
  return edits.length > 0 ? edits : [t('Order changed')];
}

function refundOf(refundedBefore: number, { refundedAmount, currency, provider }: Payment): string {
  const values = { amount: formatMoney(Math.abs(refundedAmount - refundedBefore), currency), provider };
  return refundedAmount < refundedBefore
    ? t('A refund of {amount} failed at {provider}', values)
    : t('{amount} refunded through {provider}', values);
}

/** What the order and its payments no longer show, since they hold only the last deadline and the refunds' total. */
function stepsOf(events: FeedEvent[]): Step[] {
  const steps: Step[] = [];
  const refunded = new Map<string, number>();
  let order: Order | undefined;
  for (const { type, createdAt, data } of events) {
    if ('unitPrice' in data) {
      if (type === 'order.updated') steps.push(...editsOf(order, data).map((edit): Step => [createdAt, edit]));
      order = data;
    } else if ('dispute' in data && data.dispute && type === 'payment.dispute_updated') {
      const [name] = DISPUTE_STATUSES[data.dispute.status]!;
      steps.push([createdAt, `${t(name)} · ${formatMoney(data.dispute.amount, data.currency)}`]);
    } else if ('refundedAmount' in data && type !== 'payment.refund_due') {
      steps.push([createdAt, refundOf(refunded.get(data.id) ?? 0, data)]);
      refunded.set(data.id, data.refundedAmount);
    }
  }
  return steps;
}

export function OrderHistory({ order }: { order: OrderDetails }) {
  const events = useEvents(order.id);
  const possible: Step[] = [
    [order.createdAt, t('Order placed')],
    ...order.payments.map(({ createdAt, amount, currency, provider }): Step => [
      createdAt,
      t('{amount} received through {provider}', { amount: formatMoney(amount, currency), provider }),
    ]),
    ...stepsOf(events.data?.data ?? []),
    [order.expiredAt, t('Expired')],
    [order.paidAt, t('Paid')],
    [order.cancelledAt, t('Cancelled')],
    [order.refundedAt, t('Refunded')],
  ];
  const steps = possible.flatMap(([time, what]) => (time ? [{ time, what }] : []));
  steps.sort((one, other) => Date.parse(one.time) - Date.parse(other.time));
  return (
    <>
      <Timeline active={steps.length} bulletSize={12} lineWidth={2}>
        {steps.map(({ time, what }, index) => (
          <Timeline.Item key={index} title={what} fz="sm" styles={{ itemTitle: { lineHeight: 1.3 } }}>
            <Text size="xs" c="dimmed">
              {formatTime(time, 'yyyy-MM-dd HH:mm:ss.SSS')}
            </Text>
          </Timeline.Item>
        ))}
      </Timeline>
      {events.error && <Failure error={events.error}>{t('Edits and refunds may be missing above.')}</Failure>}
    </>
  );
}
