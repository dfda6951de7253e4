import { Button, Group, TextInput } from '@mantine/core';
import { t } from '../../shared/text.js';
import { CountField, MoneyField } from '../parts/fields.js';
import { Panel } from '../parts/layout.js';
import { useSlice } from '../parts/tables.js';
import { AddRowButton, FormNote, FormRow } from './form-rows.js';
import { ItemRuleFields } from './item-rule-fields.js';
import { BLANK_ITEM, itemFrame } from './item-values.js';
import { type MoreRules, RuleMenu } from './more-rules.js';
import { type SaleFormProps, trimmed } from './sale-values.js';

const NAMED_SKUS = 10;

/** Only a copy has such items. */
function HiddenItemsNote({ form }: SaleFormProps) {
  const { items } = form.values;
  const skus = items.filter(({ active }) => !active).map(({ sku }) => sku);
  if (skus.length === 0) return null;
  const run = () =>
    form.setFieldValue(
      'items',
      items.map((item) => ({ ...item, active: true })),
    );
  return (
    <FormNote action={{ label: t('Show them to buyers'), run }}>
      {t('These items were hidden from buyers, and stay hidden in the copy: {skus}', {
        skus: skus.slice(0, NAMED_SKUS).join(', ') + (skus.length > NAMED_SKUS ? ' …' : ''),
      })}
    </FormNote>
  );
}

/** The items of a sale that is yet to be created. */
export function ItemRows({ form, rules }: SaleFormProps & { rules: MoreRules }) {
  const { items, currency } = form.values;
  const frame = itemFrame(trimmed(form.values));
  const { first, shown, showRow, pager } = useSlice(items);
  const firstFaulty = Object.keys(form.errors).find((field) => field.startsWith('items.'));
  const faultyIndex = Number(firstFaulty?.split('.')[1]);
  const addRow = () => {
    // The items of a group or a slot are mostly entered one after another.
    const { group, startsAt, endsAt } = items.at(-1)!;
    form.insertListItem('items', { ...BLANK_ITEM, group, startsAt, endsAt });
    showRow(items.length);
  };
  return (
    <Panel
      title={t('Items')}
      about={t('Have a spreadsheet? Enter its first item here, and import the file once the sale is created.')}
      actions={<RuleMenu label={t('Item rules')} offered={['groups', 'variants', 'slots', 'sharing']} rules={rules} />}
    >
      <HiddenItemsNote form={form} />
      {shown.map(({ sku, stockOf }, offset) => {
        const index = first + offset;
        const field = (name: string) => form.getInputProps(`items.${index}.${name}`);
        return (
          <FormRow
            key={index}
            name={t('Item {number}', { number: index + 1 })}
            onRemove={items.length > 1 ? () => form.removeListItem('items', index) : undefined}
          >
            <TextInput label={t('SKU')} withAsterisk flex="2 1 110px" {...field('sku')} />
            <TextInput label={t('Item name')} flex="3 1 130px" {...field('title')} />
            <MoneyField label={t('Price')} withAsterisk currency={currency} flex="2 1 100px" {...field('price')} />
            <CountField
              label={t('Stock')}
              withAsterisk
              flex="1 1 80px"
              {...field('stock')}
              {...(stockOf && { disabled: true, value: t('Shared'), error: null })}
            />
            <CountField label={t('Limit')} flex="1 1 50px" {...field('limitPerBuyer')} />
            <ItemRuleFields sku={sku} frame={frame} rules={rules} field={field} />
          </FormRow>
        );
      })}
      <Group justify="space-between">
        <AddRowButton onClick={addRow}>{t('Add item')}</AddRowButton>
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
