import { Checkbox, SimpleGrid, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { IconPlus, IconWebhook } from '@tabler/icons-react';
import { Status, type Statuses, statusOptions } from '../../shared/statuses.js';
import { nameOf, serviceText, t } from '../../shared/text.js';
import { EVENTS } from '../api/names.js';
import { path, request, withQuery } from '../api/requests.js';
import type { Delivery, Webhook } from '../api/types.js';
import { ActionButton, ActionForm, confirm, IN_ROW, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { FilterBar, useFilters } from '../parts/filters.js';
import { Page, Panel, TextLink, TwoLines } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { PagedTable, timeColumn } from '../parts/tables.js';
import { showSecret } from './secret.js';

const DELIVERIES_EVERY_MS = 5000;

const DELIVERY_STATUSES: Statuses = {
  pending: ['On its way', 'blue'],
  delivered: ['Delivered', 'green'],
  failed: ['Failed', 'red'],
};

function WebhookForm() {
  const form = useForm({
    initialValues: { url: '', types: [] as string[] },
    validate: {
      url: (url) => (/^https?:\/\/./.test(url.trim()) ? null : t('Enter an address that starts with https://')),
    },
  });
  const { url, types } = form.values;
  const body = { url: url.trim(), types: types.length > 0 ? types : undefined };
  return (
    <ActionForm
      form={form}
      submit={t('Add webhook')}
      run={() => request<{ secret: string }>('POST', '/webhooks', { body })}
      onDone={({ secret }) => showSecret(t('Signing secret'), secret)}
    >
      <TextInput
        data-autofocus
        type="url"
        label={t('Address')}
        placeholder="https://shop.example/flashsale"
        {...form.getInputProps('url')}
      />
      <Checkbox.Group
        label={t('Events')}
        description={t('Tick none to get them all.')}
        {...form.getInputProps('types')}
      >
        <SimpleGrid cols={2} spacing="xs" my="xs">
          {Object.entries(EVENTS).map(([type, name]) => (
            <Checkbox key={type} value={type} label={t(name)} />
          ))}
        </SimpleGrid>
      </Checkbox.Group>
    </ActionForm>
  );
}

function remove({ id, url }: Webhook): void {
  confirm(t('Delete webhook'), t('Nothing more is sent to {url}, not even what is still on its way.', { url }), {
    submit: t('Delete'),
    run: () => request('DELETE', path`/webhooks/${id}`),
    done: t('Deleted.'),
  });
}

export function WebhooksPage() {
  return (
    <Page
      title={t('Webhooks')}
      about={t('A webhook tells your shop’s server at once when an order is placed, paid or refunded.')}
      actions={
        <RoleButton
          needs="owner"
          variant="filled"
          icon={IconPlus}
          onClick={() => openDialog(t('Add webhook'), <WebhookForm />)}
        >
          {t('Add webhook')}
        </RoleButton>
      }
    >
      <Panel flush>
        <PagedTable<Webhook>
          url="/webhooks"
          keyOf={({ id }) => id}
          columns={[
            {
              title: t('Address'),
              wraps: true,
              cell: ({ url, active }) => (
                <TwoLines below={!active && t('Turned off at its own request. Sending a delivery again turns it on.')}>
                  {url}
                </TwoLines>
              ),
            },
            {
              title: t('Events'),
              wraps: true,
              cell: ({ types }) => types?.map((type) => nameOf(type, EVENTS)).join(' · ') || t('All'),
            },
            timeColumn(t('Created'), (webhook) => webhook.createdAt),
            {
              title: t('History'),
              cell: ({ id }) => <TextLink href={path`/webhooks/${id}`}>{t('Deliveries')}</TextLink>,
            },
            {
              cell: (webhook) => (
                <RoleButton {...IN_ROW} color="red" onClick={() => remove(webhook)}>
                  {t('Delete')}
                </RoleButton>
              ),
            },
          ]}
          empty={<Empty icon={IconWebhook} title={t('No webhooks yet')} />}
        />
      </Panel>
    </Page>
  );
}

export function DeliveriesPage({ webhookId }: { webhookId: string }) {
  const url = path`/webhooks/${webhookId}/deliveries`;
  const { status } = useFilters();
  return (
    <Page title={t('Deliveries')} back={{ href: '/webhooks', label: t('Webhooks') }}>
      <Panel flush>
        <FilterBar filters={[{ name: 'status', label: t('Status'), options: statusOptions(DELIVERY_STATUSES) }]} />
        <PagedTable<Delivery>
          url={withQuery(url, { status })}
          everyMs={DELIVERIES_EVERY_MS}
          keyOf={({ id }) => id}
          columns={[
            {
              title: t('Event'),
              cell: ({ type, eventId }) => <TwoLines below={eventId}>{nameOf(type, EVENTS)}</TwoLines>,
            },
            {
              title: t('Status'),
              wraps: true,
              cell: ({ status, error }) => (
                <TwoLines below={error && serviceText(error)}>
                  <Status of={DELIVERY_STATUSES} value={status} />
                </TwoLines>
              ),
            },
            { title: t('Tries'), isNumber: true, cell: ({ attempts }) => attempts },
            timeColumn(t('Created'), (delivery) => delivery.createdAt),
            timeColumn(t('Next try'), (delivery) => delivery.nextAttemptAt),
            {
              cell: ({ id }) => (
                <ActionButton
                  {...IN_ROW}
                  run={() => request('POST', `${url}/${id}/retry`)}
                  done={t('It will be sent again.')}
                >
                  {t('Send again')}
                </ActionButton>
              ),
            },
          ]}
          empty={<Empty icon={IconWebhook} title={t('No deliveries found')} />}
        />
      </Panel>
    </Page>
  );
}
