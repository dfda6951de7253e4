import { Alert, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useState } from 'react';
import { randomId } from '../../shared/random-id.js';
import { t } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import type { Sale } from '../api/types.js';
import { ActionForm } from '../parts/actions.js';
import { required } from '../parts/fields.js';
import { Picker } from '../parts/picker.js';

export function CancelUnpaidForm({ sale }: { sale: Sale }) {
  // One key for the life of the form, so that a second try after a lost reply gives the first one's count.
  const [retryKey] = useState(() => randomId());
  const titles = new Map(sale.items.map((item) => [item.sku, item.title]));
  const form = useForm({
    initialValues: { sku: '', reason: '' },
    validate: {
      sku: (sku) => (sku === '' || titles.has(sku) ? null : t('Choose one from the list')),
      reason: required,
    },
  });
  const { sku, reason } = form.values;
  const body = { sku: sku || undefined, reason: reason.trim() };
  const question = () => ({
    title: sku ? t('Cancel every unpaid order of {sku}?', { sku }) : t('Cancel every unpaid order of this sale?'),
    consequence: t('Their units go back into stock, and a later payment becomes a refund due. This cannot be undone.'),
    yes: t('Cancel them'),
  });
  return (
    <ActionForm
      isDangerous
      form={form}
      submit={t('Cancel unpaid orders')}
      question={question}
      run={() => request<{ cancelled: number }>('POST', path`/sales/${sale.id}/cancel-unpaid`, { body, retryKey })}
      done={({ cancelled }) => t('Orders cancelled: {count}.', { count: cancelled })}
    >
      <Text size="sm">
        {t('This takes back the orders that await payment now. Paid and expired ones stay as they are.')}
      </Text>
      {sale.status === 'live' && (
        <Alert color="yellow">
          {t('The sale is live, so buyers can order again at once. Pause it, or mend the price, first.')}
        </Alert>
      )}
      <Picker
        isFree
        label={t('Item')}
        placeholder={t('All items')}
        description={sale.carts && t('A cart goes whole: its other orders are cancelled too.')}
        options={[...titles.keys()]}
        aliasesOf={(option) => [titles.get(option) ?? '']}
        {...form.getInputProps('sku')}
      />
      <TextInput
        data-autofocus
        label={t('Reason')}
        withAsterisk
        description={t('Each buyer sees it.')}
        {...form.getInputProps('reason')}
      />
    </ActionForm>
  );
}
