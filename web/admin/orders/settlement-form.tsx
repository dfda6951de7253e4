import { Autocomplete, SegmentedControl, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { IconDownload } from '@tabler/icons-react';
import { DateTime } from 'luxon';
import { usePreferences } from '../../shared/preferences.js';
import { t } from '../../shared/text.js';
import { download, request, withQuery } from '../api/requests.js';
import type { Page } from '../api/types.js';
import { ActionForm, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { required } from '../parts/fields.js';
import type { Question } from '../parts/question.js';
import { TimeZonePicker } from '../parts/time-zone-picker.js';

// Those that notify the service. A recorded payment can name any other.
const PROVIDERS = ['alipay', 'stripe', 'wechat'];

/** A mistyped provider has no payments either. */
async function questionIfEmpty(filters: Record<string, string | null>): Promise<Question | undefined> {
  const { data } = await request<Page<unknown>>('GET', withQuery('/statement', { ...filters, limit: '1' }));
  if (data.length > 0) return undefined;
  return {
    title: t('No payments found'),
    consequence: t('Check the day, and that the provider is spelled as in the list of payments.'),
    yes: t('Export an empty file'),
  };
}

function SettlementForm() {
  const { timeZone: zone } = usePreferences();
  const form = useForm({
    initialValues: {
      provider: '',
      day: DateTime.now().setZone(zone).minus({ days: 1 }).toISODate() ?? '',
      format: 'xlsx',
    },
    validate: { provider: required, day: required },
  });
  const { day, format } = form.values;
  const provider = form.values.provider.trim();
  const start = DateTime.fromISO(day, { zone });
  const [from = null, to = null] = [start, start.plus({ days: 1 }).startOf('day')].map((time) => time.toUTC().toISO());
  const filters = { provider, from, to };
  return (
    <ActionForm
      form={form}
      submit={t('Export')}
      question={() => questionIfEmpty(filters)}
      run={() => download(withQuery(`/statement.${format}`, filters), `statement-${provider}-${day}.${format}`)}
    >
      <Text size="sm">
        {t(
          'One row for each payment, refund and chargeback of that day, of every sale and of unknown orders. Test money is left out.',
        )}
      </Text>
      <Autocomplete
        data-autofocus
        openOnFocus={false}
        label={t('Paid through')}
        data={PROVIDERS}
        {...form.getInputProps('provider')}
      />
      <TextInput type="date" max="9999-12-30" label={t('Date')} {...form.getInputProps('day')} />
      <TimeZonePicker label={t('Time zone')} description={t('That of the provider’s statement.')} />
      <SegmentedControl
        aria-label={t('File')}
        data={[
          { value: 'xlsx', label: 'Excel' },
          { value: 'csv', label: 'CSV' },
        ]}
        {...form.getInputProps('format')}
      />
    </ActionForm>
  );
}

export function SettlementButton() {
  return (
    <RoleButton icon={IconDownload} onClick={() => openDialog(t('Export a day'), <SettlementForm />)}>
      {t('Export a day')}
    </RoleButton>
  );
}
