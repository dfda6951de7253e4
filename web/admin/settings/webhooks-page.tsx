import { Checkbox, SimpleGrid, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { IconPlus, IconWebhook } from '@tabler/icons-react';
import { useState } from 'react';
import { countOrNull } from '../../shared/count.js';
import { randomId } from '../../shared/random-id.js';
import { Status, type Statuses } from '../../shared/statuses.js';
import { nameOf, t } from '../../shared/text.js';
import { EVENTS } from '../api/names.js';
import { path, request } from '../api/requests.js';
import type { ListedWebhook, Webhook } from '../api/types.js';
import { ActionForm, confirm, IN_ROW, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { CountField, countFrom } from '../parts/fields.js';
import { Page, Panel, TextLink, TwoLines } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { PagedTable, timeColumn } from '../parts/tables.js';
import { TestMark } from '../parts/test-mark.js';
import { SendAllButton } from './deliveries-page.js';
import { errorText } from './delivery-error.js';
import { showSecret } from './secret.js';

const CONCURRENCY = { usual: 32, max: 256 };

const HEALTH: Statuses = {
  working: ['Working', 'green'],
  failing: ['Failing', 'red'],
  off: ['Turned off', 'red'],
};

function Health({ webhook }: { webhook: ListedWebhook }) {
  const { active, error, undelivered } = webhook;
  const notes = [
    active ? errorText(webhook) : t('It answered 410. Sending again turns it on.'),
    undelivered > 0 && t('Not delivered yet: {count}', { count: undelivered }),
  ];
  return (
    <TwoLines below={notes.filter(Boolean).join(' · ')}>
      <TestMark of={webhook}>
        <Status of={HEALTH} value={!active ? 'off' : error ? 'failing' : 'working'} />
      </TestMark>
    </TwoLines>
  );
}

function WebhookForm() {
  const [retryKey] = useState(() => randomId());
  const form = useForm({
    initialValues: { url: '', types: [] as string[], concurrency: '', test: false },
    validate: {
      url: (url) => (/^https?:\/\/./.test(url.trim()) ? null : t('Enter an address that starts with https://')),
      concurrency: countFrom(1, { isOptional: true, max: CONCURRENCY.max }),
    },
  });
  const { url, types, concurrency, test } = form.values;
  const body = {
    url: url.trim(),
    types: types.length > 0 ? types : undefined,
    concurrency: countOrNull(concurrency) ?? undefined,
    test,
  };
  return (
    <ActionForm
      form={form}
      submit={t('Add webhook')}
      run={() => request<{ secret: string }>('POST', '/webhooks', { body, retryKey })}
      onDone={({ secret }) => showSecret(t('Signing secret'), secret)}
    >
      <TextInput
        data-autofocus
        inputMode="url"
        label={t('Address')}
        placeholder="https://shop.example/flashsale"
        {...form.getInputProps('url')}
      />
      <Checkbox.Group
        label={t('Events')}
        description={t('Tick none to get those of orders and payments, and the close of a sale.')}
        {...form.getInputProps('types')}
      >
        <SimpleGrid cols={2} spacing="xs" my="xs">
          {Object.entries(EVENTS).map(([type, name]) => (
            <Checkbox key={type} value={type} label={t(name)} />
          ))}
        </SimpleGrid>
      </Checkbox.Group>
      <CountField
        label={t('Requests at once')}
        placeholder={String(CONCURRENCY.usual)}
        description={t('Lower it if your server cannot take that many.')}
        {...form.getInputProps('concurrency')}
      />
      <Checkbox
        label={t('For test sales only')}
        description={t('It then gets no real event. Other webhooks get no test event.')}
        {...form.getInputProps('test', { type: 'checkbox' })}
      />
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
        <PagedTable<ListedWebhook>
          url="/webhooks"
          keyOf={({ id }) => id}
          columns={[
            {
              title: t('Address'),
              wraps: true,
              cell: ({ url, concurrency }) => (
                <TwoLines below={t('Up to {count} requests at once', { count: concurrency })}>{url}</TwoLines>
              ),
            },
            { title: t('Status'), wraps: true, cell: (webhook) => <Health webhook={webhook} /> },
            {
              title: t('Events'),
              wraps: true,
              cell: ({ types }) =>
                types?.map((type) => nameOf(type, EVENTS)).join(' · ') || t('Orders, payments and closed sales'),
            },
            timeColumn(t('Created'), (webhook) => webhook.createdAt),
            {
              title: t('History'),
              cell: ({ id }) => <TextLink href={path`/webhooks/${id}`}>{t('Deliveries')}</TextLink>,
            },
            {
              cell: (webhook) => (
                <>
                  {(webhook.error !== null || !webhook.active) && <SendAllButton {...IN_ROW} webhookId={webhook.id} />}
                  <RoleButton {...IN_ROW} color="red" onClick={() => remove(webhook)}>
                    {t('Delete')}
                  </RoleButton>
                </>
              ),
            },
          ]}
          empty={<Empty icon={IconWebhook} title={t('No webhooks yet')} />}
        />
      </Panel>
    </Page>
  );
}
