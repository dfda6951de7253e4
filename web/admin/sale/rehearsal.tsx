import { Alert, Group, List, Text } from '@mantine/core';
import { useForm } from '@mantine/form';
import { IconFlask, IconUsersGroup } from '@tabler/icons-react';
import { useState } from 'react';
import { useLocation } from 'wouter';
import { type Count, numberOf } from '../../shared/count.js';
import { randomId } from '../../shared/random-id.js';
import { t } from '../../shared/text.js';
import { path, Refusal, request, useRead } from '../api/requests.js';
import type { Sale, SaleDeletion } from '../api/types.js';
import { ActionForm, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { CountField, countFrom } from '../parts/fields.js';
import { Loaded } from '../parts/states.js';
import { instantOf, timeError, TimeField } from '../parts/time-field.js';

const USUAL_CROWD: Record<'buyers' | 'seconds', Count> = { buyers: 1200, seconds: 25 };
const MAX_CROWD = { buyers: 10_000, seconds: 600 };

async function rehearse(sale: Sale, body: { id: string; startsAt?: string }): Promise<void> {
  await request('POST', path`/sales/${sale.id}/rehearsals`, { body }).catch((error: unknown) => {
    // The id is random, so only an earlier try whose reply was lost can have taken it.
    if (!(error instanceof Refusal && error.code === 'already_exists')) throw error;
  });
  // The service cannot know that this id is as hard to guess as its own, and so keeps the copy hidden.
  if (sale.visibility === 'hidden')
    await request('PATCH', path`/sales/${body.id}`, { body: { visibility: 'unlisted' } });
}

export function RehearsalForm({ sale }: { sale: Sale }) {
  const [, navigate] = useLocation();
  const [id] = useState(() => `test-${randomId(12)}`);
  const form = useForm({ initialValues: { startsAt: '' }, validate: { startsAt: timeError } });
  const gathers = sale.room !== null || sale.line === 'draw';
  return (
    <ActionForm
      form={form}
      submit={t('Make a test copy')}
      run={() => rehearse(sale, { id, startsAt: instantOf(form.values.startsAt) })}
      done={t('This is the test copy.')}
      onDone={() => navigate(path`/sales/${id}`)}
    >
      <Text size="sm">
        {t(
          'A copy with the same rules and stock of its own, which buyers find only by its link. This sale stays as it is.',
        )}
      </Text>
      <TimeField
        label={t('Starts')}
        description={gathers ? t('Empty: in 15 seconds, so that a crowd can gather.') : t('Empty: at once.')}
        {...form.getInputProps('startsAt')}
      />
    </ActionForm>
  );
}

function CrowdForm({ saleId }: { saleId: string }) {
  const form = useForm({
    initialValues: USUAL_CROWD,
    validate: { buyers: countFrom(1, { max: MAX_CROWD.buyers }), seconds: countFrom(1, { max: MAX_CROWD.seconds }) },
  });
  const body = { buyers: numberOf(form.values.buyers), seconds: numberOf(form.values.seconds) };
  return (
    <ActionForm
      form={form}
      submit={t('Send')}
      run={() => request<typeof body>('POST', path`/sales/${saleId}/crowd`, { body })}
      done={({ buyers }) => t('Simulated buyers on their way: {count}.', { count: buyers })}
    >
      <Text size="sm">
        {t(
          'Simulated buyers order, pay with no money, cancel or walk away. They use the same servers as your real sales.',
        )}
      </Text>
      <CountField data-autofocus label={t('Buyers')} {...form.getInputProps('buyers')} />
      <CountField label={t('Seconds in which they come')} {...form.getInputProps('seconds')} />
    </ActionForm>
  );
}

export function TestBanner({ sale }: { sale: Sale }) {
  const isOver = sale.status === 'ended' || sale.status === 'closed';
  return (
    <Alert role="note" color="violet" icon={<IconFlask />} title={t('Test sale')}>
      <Group justify="space-between" gap="xs">
        <Text size="sm" flex="1 1 240px">
          {t('Its orders are left out of the shop’s lists and exports, and reach only webhooks for tests.')}
        </Text>
        {!isOver && (
          <RoleButton
            needs="operator"
            size="xs"
            icon={IconUsersGroup}
            onClick={() => openDialog(t('Send a crowd'), <CrowdForm saleId={sale.id} />)}
          >
            {t('Send a crowd')}
          </RoleButton>
        )}
      </Group>
    </Alert>
  );
}

/** The form outlives the preview, since a deletion that was cut short is finished by sending it again. */
export function TestDeletionForm({ saleId, onDone }: { saleId: string; onDone: () => void }) {
  const preview = useRead<SaleDeletion>(path`/sales/${saleId}/deletion`);
  return (
    <ActionForm
      isDangerous
      isDisabled={preview.isPending || Boolean(preview.data?.refusal)}
      submit={t('Delete')}
      run={() => request('DELETE', path`/sales/${saleId}`)}
      done={t('Deleted.')}
      onDone={onDone}
    >
      <Text size="sm">{t('The test sale is gone for good, with its events, its activity and all that it made:')}</Text>
      <Loaded query={preview}>
        {({ orders, payments, entries, refusal }) => (
          <>
            <List size="sm">
              <List.Item>{t('Orders: {count}', { count: orders })}</List.Item>
              <List.Item>{t('Payments: {count}', { count: payments })}</List.Item>
              <List.Item>{t('Entries in the line: {count}', { count: entries })}</List.Item>
            </List>
            {refusal && <Alert color="yellow">{t('The sale holds real money. Refund those payments first.')}</Alert>}
          </>
        )}
      </Loaded>
    </ActionForm>
  );
}
