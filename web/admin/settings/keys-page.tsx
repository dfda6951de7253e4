import { Badge, Radio, Stack, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { IconKey, IconPlus } from '@tabler/icons-react';
import { useState } from 'react';
import { randomId } from '../../shared/random-id.js';
import { nameOf, t } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import { ROLE_NAMES } from '../api/session.js';
import { ActionForm, confirm, IN_ROW, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { required } from '../parts/fields.js';
import { Page, Panel } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { PagedTable, timeColumn } from '../parts/tables.js';
import { showSecret } from './secret.js';

interface Key {
  id: string;
  name: string;
  role: string;
  createdAt: string;
}

function KeyForm() {
  const [retryKey] = useState(() => randomId());
  const form = useForm({ initialValues: { name: '', role: 'viewer' }, validate: { name: required } });
  return (
    <ActionForm
      form={form}
      submit={t('Create key')}
      run={() => request<{ token: string }>('POST', '/keys', { body: form.values, retryKey })}
      onDone={({ token }) => showSecret(t('The new key'), token)}
    >
      <TextInput
        data-autofocus
        label={t('Who is it for?')}
        description={t('The activity log shows this name.')}
        {...form.getInputProps('name')}
      />
      <Radio.Group label={t('Role')} {...form.getInputProps('role')}>
        <Stack gap="sm" mt="xs">
          <Radio
            value="viewer"
            label={t('Viewer')}
            description={t('Sees sales, orders and reports, and changes nothing.')}
          />
          <Radio value="shop" label={t('Shop')} description={t('Also places, cancels, pays and refunds orders.')} />
          <Radio
            value="operator"
            label={t('Operator')}
            description={t('Also runs sales, bans and regions. Cannot manage keys or webhooks, or erase buyers.')}
          />
          <Radio
            value="monitor"
            label={t('Monitor')}
            description={t('For Prometheus. Reads the metrics and nothing else.')}
          />
        </Stack>
      </Radio.Group>
    </ActionForm>
  );
}

function revoke({ id, name }: Key): void {
  confirm(t('Revoke the key of {name}?', { name }), t('It stops working at once, and cannot be brought back.'), {
    submit: t('Revoke'),
    run: () => request('DELETE', path`/keys/${id}`),
    done: t('The key is revoked.'),
  });
}

export function KeysPage() {
  return (
    <Page
      title={t('Access keys')}
      about={t(
        'Give each person and each system a key of their own, so that you can see who did what and revoke one alone.',
      )}
      actions={
        <RoleButton
          needs="owner"
          variant="filled"
          icon={IconPlus}
          onClick={() => openDialog(t('New key'), <KeyForm />)}
        >
          {t('New key')}
        </RoleButton>
      }
    >
      <Panel flush>
        <PagedTable<Key>
          url="/keys"
          keyOf={({ id }) => id}
          columns={[
            { title: t('Name'), wraps: true, cell: ({ name }) => name },
            { title: t('Role'), cell: ({ role }) => <Badge>{nameOf(role, ROLE_NAMES)}</Badge> },
            timeColumn(t('Created'), (key) => key.createdAt),
            {
              cell: (key) => (
                <RoleButton {...IN_ROW} color="red" onClick={() => revoke(key)}>
                  {t('Revoke')}
                </RoleButton>
              ),
            },
          ]}
          empty={<Empty icon={IconKey} title={t('No keys yet')} />}
        />
      </Panel>
    </Page>
  );
}
