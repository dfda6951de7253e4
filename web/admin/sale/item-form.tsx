import { Group, SimpleGrid, Switch, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { useState } from 'react';
import { t } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import type { Item, Sale } from '../api/types.js';
import { ActionForm } from '../parts/actions.js';
import { changedFields, mergedFields } from '../parts/edits.js';
import { CountField, MoneyField } from '../parts/fields.js';
import { ItemRuleFields } from '../sales/item-rule-fields.js';
import { BLANK_ITEM, itemBody, itemErrors, itemFrame, type ItemValues, itemValues } from '../sales/item-values.js';
import { type MoreRules, RuleMenu, rulesOfItems } from '../sales/more-rules.js';
import { sendEdit } from '../sales/send-edit.js';

export function ItemForm({ sale: saleAtOpening, item }: { sale: Sale; item?: Item }) {
  const [sale, setSale] = useState(saleAtOpening);
  const { currency } = sale;
  const valuesIn = ({ items }: Sale, sku: string | undefined) => {
    const saved = items.find((other) => other.sku === sku);
    return saved && itemValues(saved, currency);
  };
  const before = valuesIn(sale, item?.sku);
  const frame = itemFrame(sale);
  const trimmed = (values: ItemValues) => (item ? values : { ...values, sku: values.sku.trim() });
  const isTaken = (values: ItemValues) => !item && sale.items.some(({ sku }) => sku === values.sku.trim());
  const form = useForm({
    initialValues: before ?? BLANK_ITEM,
    validate: (values) => itemErrors(trimmed(values), frame, isTaken(values)),
  });
  const [opened, setOpened] = useState(() => rulesOfItems(sale.items));
  const rules: MoreRules = {
    isOpen: (rule) => (rule === 'groups' ? sale.groups.length > 0 : opened.includes(rule)),
    open: (rule) => setOpened([...opened, rule]),
  };
  const isAdjustedOnly = Boolean(item && !item.stockOf);
  const save = () => {
    const after = itemBody(trimmed(form.values), currency);
    const changesOf = (saved?: ItemValues) => (saved ? changedFields(itemBody(saved, currency), after) : after);
    const body = changesOf(before);
    const onStale = (latest: Sale) => {
      const theirs = valuesIn(latest, after.sku);
      const unsaved = changesOf(theirs);
      if (!Object.keys(body).some((name) => name in unsaved)) return latest;
      setSale(latest);
      setOpened([...opened, ...rulesOfItems(latest.items)]);
      if (before && theirs) form.setValues(mergedFields(before, form.getValues(), theirs));
      return undefined;
    };
    const send = (ifMatch?: string) =>
      request<Sale>('PUT', path`/sales/${sale.id}/items/${after.sku}`, { body, ifMatch });
    return sendEdit({ basis: sale, send, onStale });
  };
  return (
    <ActionForm form={form} submit={t('Save')} run={save} done={t('Saved.')}>
      <TextInput
        data-autofocus={!item || undefined}
        label={t('SKU')}
        disabled={Boolean(item)}
        {...form.getInputProps('sku')}
      />
      <TextInput data-autofocus={item && true} label={t('Item name')} {...form.getInputProps('title')} />
      <MoneyField
        label={t('Price')}
        currency={currency}
        description={item && t('Existing orders keep their price.')}
        {...form.getInputProps('price')}
      />
      <SimpleGrid cols={2}>
        <CountField
          label={t('Stock')}
          disabled={isAdjustedOnly}
          description={isAdjustedOnly && t('Use “Adjust stock”.')}
          {...form.getInputProps('stock')}
          {...(form.values.stockOf && { disabled: true, value: t('Shared'), error: null })}
        />
        <CountField
          label={t('Limit per buyer')}
          placeholder={t('As for the sale')}
          {...form.getInputProps('limitPerBuyer')}
        />
      </SimpleGrid>
      <ItemRuleFields sku={form.values.sku} frame={frame} rules={rules} field={(name) => form.getInputProps(name)} />
      <Group justify="space-between">
        <Switch label={t('Buyers can see and buy it')} {...form.getInputProps('active', { type: 'checkbox' })} />
        <RuleMenu
          label={t('Item rules')}
          offered={sale.groups.length > 0 ? ['variants', 'slots', 'sharing'] : ['slots', 'sharing']}
          rules={rules}
        />
      </Group>
    </ActionForm>
  );
}
