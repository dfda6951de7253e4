import { IconWebhook } from '@tabler/icons-react';
import { Status, type Statuses, statusOptions } from '../../shared/statuses.js';
import { nameOf, t } from '../../shared/text.js';
import { EVENTS } from '../api/names.js';
import { path, request, useRead, withQuery } from '../api/requests.js';
import type { Delivery, Page as List, Webhook } from '../api/types.js';
import { OrderLink } from '../orders/order-columns.js';
import { ActionButton, confirm, IN_ROW, RoleButton, type RoleButtonProps } from '../parts/actions.js';
import { FilterBar, useFilters } from '../parts/filters.js';
import { Page, Panel, TwoLines } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { PagedTable, timeColumn } from '../parts/tables.js';
import { errorText } from './delivery-error.js';

const DELIVERY_STATUSES: Statuses = {
  pending: ['On its way', 'blue'],
  delivered: ['Delivered', 'green'],
  failed: ['Failed', 'red'],
};

const AFTER_A_FAILURE: Statuses = { ...DELIVERY_STATUSES, pending: ['To be tried again', 'orange'] };

export function SendAllButton({ webhookId, ...look }: { webhookId: string } & Omit<RoleButtonProps, 'onClick'>) {
  return (
    <ActionButton
      {...look}
      run={() => request<{ retried: number }>('POST', path`/webhooks/${webhookId}/retry`)}
      done={({ retried }) => t('Deliveries that will be sent again: {count}.', { count: retried })}
    >
      {t('Send undelivered again')}
    </ActionButton>
  );
}

function SendAgainButton({ url, delivery }: { url: string; delivery: Delivery }) {
  const action = { run: () => request('POST', `${url}/${delivery.id}/retry`), done: t('It will be sent again.') };
  const submit = t('Send again');
  const askFirst = () =>
    confirm(t('Send it a second time?'), t('Your shop has had this event, and may act on it again.'), {
      ...action,
      submit,
    });
  return delivery.status === 'delivered' ? (
    <RoleButton {...IN_ROW} onClick={askFirst}>
      {submit}
    </RoleButton>
  ) : (
    <ActionButton {...IN_ROW} {...action}>
      {submit}
    </ActionButton>
  );
}

export function DeliveriesPage({ webhookId }: { webhookId: string }) {
  const url = path`/webhooks/${webhookId}/deliveries`;
  const { status } = useFilters();
  const webhook = useRead<List<Webhook>>('/webhooks').data?.data.find(({ id }) => id === webhookId);
  return (
    <Page
      title={t('Deliveries')}
      about={webhook?.url}
      actions={<SendAllButton webhookId={webhookId} />}
      back={{ href: '/webhooks', label: t('Webhooks') }}
    >
      <Panel flush>
        <FilterBar filters={[{ name: 'status', label: t('Status'), options: statusOptions(DELIVERY_STATUSES) }]} />
        <PagedTable<Delivery>
          // One that will be tried again has failed too.
          url={withQuery(url, status === 'failed' ? { failing: 'true' } : { status })}
          keyOf={({ id }) => id}
          columns={[
            {
              title: t('Event'),
              cell: ({ type, eventId }) => <TwoLines below={eventId}>{nameOf(type, EVENTS)}</TwoLines>,
            },
            { title: t('Order'), cell: ({ orderId }) => (orderId ? <OrderLink id={orderId} /> : '–') },
            {
              title: t('Status'),
              wraps: true,
              cell: (delivery) => (
                <TwoLines below={errorText(delivery)}>
                  <Status of={delivery.error ? AFTER_A_FAILURE : DELIVERY_STATUSES} value={delivery.status} />
                </TwoLines>
              ),
            },
            { title: t('Tries'), isNumber: true, cell: ({ attempts }) => attempts },
            timeColumn(t('Created'), (delivery) => delivery.createdAt),
            timeColumn(t('Next try'), (delivery) => delivery.nextAttemptAt),
            { cell: (delivery) => <SendAgainButton url={url} delivery={delivery} /> },
          ]}
          empty={<Empty icon={IconWebhook} title={t('No deliveries found')} />}
        />
      </Panel>
    </Page>
  );
}
