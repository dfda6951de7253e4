import { ActionIcon, Button, Group, TextInput } from '@mantine/core';
import { IconPlus, IconTrash } from '@tabler/icons-react';
import { t } from '../../shared/text.js';
import { CountField, MoneyField } from '../parts/fields.js';
import { Panel } from '../parts/layout.js';
import { useSlice } from '../parts/tables.js';
import type { SaleFormProps } from './sale-fields.js';
import { BLANK_ITEM } from './sale-values.js';

/** The items of a sale that is yet to be created. */
export function ItemRows({ form }: SaleFormProps) {
  const { items, currency } = form.values;
  const { first, shown, showRow, pager } = useSlice(items);
  const firstFaulty = Object.keys(form.errors).find((field) => field.startsWith('items.'));
  const faultyIndex = Number(firstFaulty?.split('.')[1]);
  const addRow = () => {
    form.insertListItem('items', BLANK_ITEM);
    showRow(items.length);
  };
  return (
    <Panel
      title={t('Items')}
      about={t('Have a spreadsheet? Enter its first item here, and import the file once the sale is created.')}
    >
      {shown.map((_, offset) => {
        const index = first + offset;
        const field = (name: string) => form.getInputProps(`items.${index}.${name}`);
        return (
          <Group key={index} gap="xs" align="start" role="group" aria-label={t('Item {number}', { number: index + 1 })}>
            <TextInput label={t('SKU')} withAsterisk maxLength={64} flex="2 1 130px" {...field('sku')} />
            <TextInput label={t('Item name')} maxLength={200} flex="3 1 160px" {...field('title')} />
            <MoneyField label={t('Price')} withAsterisk currency={currency} flex="2 1 110px" {...field('price')} />
            <CountField label={t('Stock')} withAsterisk flex="1 1 70px" {...field('stock')} />
            <CountField label={t('Limit')} flex="1 1 50px" {...field('limitPerBuyer')} />
            <ActionIcon
              mt={25}
              size={36}
              variant="subtle"
              color="gray"
              aria-label={t('Remove')}
              disabled={items.length === 1}
              onClick={() => form.removeListItem('items', index)}
            >
              <IconTrash size={16} />
            </ActionIcon>
          </Group>
        );
      })}
      <Group justify="space-between">
        <Button variant="light" size="xs" leftSection={<IconPlus size={14} />} onClick={addRow}>
          {t('Add item')}
        </Button>
        {pager && firstFaulty && (
          <Button variant="light" color="red" size="xs" onClick={() => showRow(faultyIndex)}>
            {t('Item {number} needs correcting', { number: faultyIndex + 1 })}
          </Button>
        )}
        {pager}
      </Group>
    </Panel>
  );
}
