import { Badge, Box, Group } from '@mantine/core';
import { IconFileImport, IconPlus } from '@tabler/icons-react';
import { formatCount, formatMoney, formatTime } from '../../shared/format.js';
import { t } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import type { Item, Sale } from '../api/types.js';
import { confirm, IN_ROW, RoleButton } from '../parts/actions.js';
import { openDialog } from '../parts/dialog.js';
import { Panel, TwoLines } from '../parts/layout.js';
import { type Column, ListTable } from '../parts/tables.js';
import { isDotSku } from '../sales/item-values.js';
import { rulesOfItems } from '../sales/more-rules.js';
import { sendEdit } from '../sales/send-edit.js';
import { AdjustStockButton } from './adjust-stock.js';
import { ImportForm } from './import-form.js';
import { ItemForm } from './item-form.js';
import { useItemSearch } from './item-search.js';

/** The columns of the rules that this sale uses. */
function ruleColumns(sale: Sale): Column<Item>[] {
  const rules = rulesOfItems(sale.items);
  const shown = (time: string) => formatTime(time, 'MM-dd HH:mm');
  const slot = ({ startsAt, endsAt }: Item) =>
    startsAt || endsAt ? `${shown(startsAt ?? sale.startsAt)} – ${shown(endsAt ?? sale.endsAt)}` : '–';
  return [
    ...(sale.groups.length > 0 ? [{ title: t('Group'), cell: ({ group }: Item) => group ?? '–' }] : []),
    ...(rules.includes('variants')
      ? [{ title: t('Variant'), cell: ({ metadata }: Item) => metadata.variant ?? '–' }]
      : []),
    ...(rules.includes('slots') ? [{ title: t('Time slot'), cell: slot }] : []),
  ];
}

/** The lowest of the limits that bind the item. */
function limitOf(item: Item, sale: Sale): string {
  const group = sale.groups.find(({ id }) => id === item.group);
  const limit = Math.min(...[item, group, sale].map((bound) => bound?.limitPerBuyer ?? Infinity));
  return limit === Infinity ? t('No limit') : formatCount(limit);
}

function ItemButtons({ sale, item }: { sale: Sale; item: Item }) {
  const remove = () => {
    let basis = sale;
    const send = (ifMatch?: string) => request('DELETE', path`/sales/${sale.id}/items/${item.sku}`, { ifMatch });
    const onStale = (latest: Sale) => {
      basis = latest;
      return latest.items.some(({ sku }) => sku === item.sku) ? undefined : latest;
    };
    confirm(
      t('Delete {name}?', { name: item.sku }),
      t('An item that has had an order cannot be deleted, but you can hide it under Edit.'),
      {
        submit: t('Delete'),
        run: () => sendEdit({ basis, send, onStale }),
        done: t('Deleted.'),
      },
    );
  };
  return (
    <Group gap={0} justify="end" wrap="nowrap">
      {!item.stockOf && <AdjustStockButton sale={sale} sku={item.sku} />}
      <RoleButton
        needs="operator"
        {...IN_ROW}
        disabled={isDotSku(item.sku)}
        onClick={() => openDialog(t('Edit item'), <ItemForm sale={sale} item={item} />)}
      >
        {t('Edit')}
      </RoleButton>
      <RoleButton
        needs="operator"
        {...IN_ROW}
        color="red"
        disabled={sale.items.length === 1 || isDotSku(item.sku)}
        onClick={remove}
      >
        {t('Delete')}
      </RoleButton>
    </Group>
  );
}

export function ItemsTab({ sale }: { sale: Sale }) {
  const isOpen = sale.status !== 'closed';
  const { found, searchBox } = useItemSearch(sale.items);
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
      {searchBox && (
        <Box px="md" pb="sm">
          {searchBox}
        </Box>
      )}
      <ListTable
        rows={found}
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
          ...ruleColumns(sale),
          { title: t('Price'), isNumber: true, cell: ({ price }) => formatMoney(price, sale.currency) },
          {
            title: t('Stock'),
            isNumber: true,
            cell: ({ stock, stockOf }) => (stockOf ? t('Shared with {sku}', { sku: stockOf }) : formatCount(stock)),
          },
          { title: t('Available'), isNumber: true, cell: ({ available }) => formatCount(available) },
          {
            title: t('Limit'),
            isNumber: true,
            cell: (item) => limitOf(item, sale),
          },
          { cell: (item) => isOpen && <ItemButtons sale={sale} item={item} /> },
        ]}
      />
    </Panel>
  );
}
