import { Badge, Group, SimpleGrid, Switch, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { IconFileImport, IconPlus } from '@tabler/icons-react';
import { formatCount, formatMoney } from '../../shared/format.js';
import { t } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import type { Item, Sale } from '../api/types.js';
import { ActionForm, confirm, IN_ROW, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { changedFields, CountField, MoneyField } from '../parts/fields.js';
import { Panel, TwoLines } from '../parts/layout.js';
import { ListTable } from '../parts/tables.js';
import { BLANK_ITEM, itemBody, itemErrors, itemValues } from '../sales/sale-values.js';
import { AdjustStockButton } from './adjust-stock.js';
import { ImportForm } from './import-form.js';

function ItemForm({ sale, item }: { sale: Sale; item?: Item }) {
  const { currency } = sale;
  const before = item ? itemValues(item, currency) : BLANK_ITEM;
  const takenSkus = item ? [] : sale.items.map(({ sku }) => sku);
  const form = useForm({
    initialValues: before,
    transformValues: (values) => (item ? values : { ...values, sku: values.sku.trim() }),
    validate: (values) => itemErrors({ ...values, sku: values.sku.trim() }, currency, sale.limitPerBuyer, takenSkus),
  });
  const save = () => {
    const after = itemBody(form.getTransformedValues(), currency);
    const body = item ? changedFields(itemBody(before, currency), after) : after;
    return request('PUT', path`/sales/${sale.id}/items/${after.sku}`, { body });
  };
  return (
    <ActionForm form={form} submit={t('Save')} run={save} done={t('Saved.')}>
      <TextInput
        data-autofocus={!item || undefined}
        label={t('SKU')}
        maxLength={64}
        disabled={Boolean(item)}
        {...form.getInputProps('sku')}
      />
      <TextInput
        data-autofocus={item && true}
        label={t('Item name')}
        maxLength={200}
        {...form.getInputProps('title')}
      />
      <MoneyField
        label={t('Price')}
        currency={currency}
        description={item && t('Existing orders keep their price.')}
        {...form.getInputProps('price')}
      />
      <SimpleGrid cols={2}>
        <CountField
          label={t('Stock')}
          disabled={Boolean(item)}
          description={item && t('Use “Adjust stock”.')}
          {...form.getInputProps('stock')}
        />
        <CountField
          label={t('Limit per buyer')}
          placeholder={t('As for the sale')}
          {...form.getInputProps('limitPerBuyer')}
        />
      </SimpleGrid>
      <Switch label={t('Buyers can see and buy it')} {...form.getInputProps('active', { type: 'checkbox' })} />
    </ActionForm>
  );
}

function ItemButtons({ sale, item }: { sale: Sale; item: Item }) {
  const remove = () =>
    confirm(
      t('Delete {name}?', { name: item.sku }),
      t('An item that has had an order cannot be deleted, but you can hide it under Edit.'),
      {
        submit: t('Delete'),
        run: () => request('DELETE', path`/sales/${sale.id}/items/${item.sku}`),
        done: t('Deleted.'),
      },
    );
  return (
    <Group gap={0} justify="end" wrap="nowrap">
      <AdjustStockButton sale={sale} sku={item.sku} />
      <RoleButton
        needs="operator"
        {...IN_ROW}
        onClick={() => openDialog(t('Edit item'), <ItemForm sale={sale} item={item} />)}
      >
        {t('Edit')}
      </RoleButton>
      <RoleButton needs="operator" {...IN_ROW} color="red" disabled={sale.items.length === 1} onClick={remove}>
        {t('Delete')}
      </RoleButton>
    </Group>
  );
}

export function ItemsTab({ sale }: { sale: Sale }) {
  const isOpen = sale.status !== 'closed';
  return (
    <Panel
      title={t('Items')}
      flush
      actions={
        isOpen && (
          <>
            <RoleButton
              needs="operator"
              icon={IconFileImport}
              onClick={() => openDialog(t('Import items'), <ImportForm sale={sale} />, 'xl')}
            >
              {t('Import items')}
            </RoleButton>
            <RoleButton
              needs="operator"
              icon={IconPlus}
              onClick={() => openDialog(t('Add item'), <ItemForm sale={sale} />)}
            >
              {t('Add item')}
            </RoleButton>
          </>
        )
      }
    >
      <ListTable
        rows={sale.items}
        keyOf={({ sku }) => sku}
        columns={[
          {
            title: t('Item'),
            wraps: true,
            cell: ({ sku, title, active }) => (
              <TwoLines below={sku}>
                {title} {!active && <Badge color="gray">{t('Hidden from buyers')}</Badge>}
              </TwoLines>
            ),
          },
          { title: t('Price'), isNumber: true, cell: ({ price }) => formatMoney(price, sale.currency) },
          { title: t('Stock'), isNumber: true, cell: ({ stock }) => formatCount(stock) },
          { title: t('Available'), isNumber: true, cell: ({ available }) => formatCount(available) },
          {
            title: t('Limit'),
            isNumber: true,
            cell: ({ limitPerBuyer }) => limitPerBuyer ?? sale.limitPerBuyer ?? t('No limit'),
          },
          { cell: (item) => isOpen && <ItemButtons sale={sale} item={item} /> },
        ]}
      />
    </Panel>
  );
}
