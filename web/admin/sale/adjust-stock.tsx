import { SegmentedControl, Text, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useState } from 'react';
import { numberOf } from '../../shared/count.js';
import { randomId } from '../../shared/random-id.js';
import { t } from '../../shared/text.js';
import { path, request, useRead } from '../api/requests.js';
import type { Sale } from '../api/types.js';
import { ActionForm, IN_ROW, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { CountField, countFrom, required } from '../parts/fields.js';

interface Props {
  sale: Sale;
  sku: string;
}

function fateOfAddedUnits({ status, items }: Sale, owner: string): string {
  const sellers = items.filter(({ sku, stockOf, active }) => (stockOf ?? sku) === owner && active);
  if (status === 'ended')
    return t('The sale has ended, so added units will not go on sale. Only a late payment can take one.');
  if (status === 'live' && sellers.some((item) => item.status === 'live'))
    return t('Added units go on sale at once, and cannot be taken back once they are bought.');
  return t('This item is not on sale now. Added units can be bought only while it is.');
}

function AdjustmentForm({ sale: saleAtOpening, sku }: Props) {
  const sale = useRead<Sale>(path`/sales/${saleAtOpening.id}`).data ?? saleAtOpening;
  // One key for the life of the form: sending it again after a lost reply cannot add the units twice.
  const [retryKey] = useState(() => randomId());
  const form = useForm({
    initialValues: { direction: 'add', units: '', reason: '' },
    validate: { units: countFrom(1), reason: required },
  });
  const { direction, units, reason } = form.values;
  const isAdding = direction === 'add';
  const body = { sku, delta: isAdding ? numberOf(units) : -numberOf(units), reason };
  return (
    <ActionForm
      form={form}
      submit={isAdding ? t('Add units') : t('Remove units')}
      isDangerous={!isAdding}
      run={() => request('POST', path`/sales/${sale.id}/stock-adjustments`, { body, retryKey })}
      done={t('The stock is adjusted.')}
    >
      <SegmentedControl
        aria-label={t('Adjust stock')}
        data={[
          { value: 'add', label: t('Add units') },
          { value: 'remove', label: t('Remove units') },
        ]}
        {...form.getInputProps('direction')}
      />
      <CountField data-autofocus label={t('Units')} {...form.getInputProps('units')} />
      <TextInput label={t('Reason')} {...form.getInputProps('reason')} />
      <Text size="sm" c="dimmed">
        {isAdding ? fateOfAddedUnits(sale, sku) : t('Only free units can be removed. Orders keep theirs.')}
      </Text>
    </ActionForm>
  );
}

export function AdjustStockButton({ sale, sku }: Props) {
  const title = `${t('Adjust stock')}: ${sku}`;
  return (
    sale.status !== 'closed' && (
      <RoleButton
        needs="operator"
        {...IN_ROW}
        aria-label={title}
        onClick={() => openDialog(title, <AdjustmentForm sale={sale} sku={sku} />)}
      >
        {t('Adjust stock')}
      </RoleButton>
    )
  );
}
