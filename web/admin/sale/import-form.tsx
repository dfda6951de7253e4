import { Alert, Badge, Loader, Paper, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import { formatCount, formatMoney } from '../../shared/format.js';
import { t } from '../../shared/text.js';
import { path, request } from '../api/requests.js';
import type { Item, Sale } from '../api/types.js';
import { ActionForm } from '../parts/actions.js';
import { FilePicker } from '../parts/file-picker.js';
import { TwoLines } from '../parts/layout.js';
import { Failure } from '../parts/states.js';
import { ListTable } from '../parts/tables.js';

/** A field that the file leaves out stays as it is. */
type ReadItem = Pick<Item, 'sku'> & Partial<Pick<Item, 'title' | 'price' | 'stock' | 'limitPerBuyer'>>;

function Preview({ sale, items }: { sale: Sale; items: ReadItem[] }) {
  const skus = new Set(sale.items.map(({ sku }) => sku));
  return (
    <Paper>
      <ListTable
        rows={items}
        keyOf={({ sku }) => sku}
        columns={[
          { title: t('Item'), wraps: true, cell: ({ sku, title }) => <TwoLines below={sku}>{title}</TwoLines> },
          {
            title: t('Price'),
            isNumber: true,
            cell: ({ price }) => (price === undefined ? '–' : formatMoney(price, sale.currency)),
          },
          { title: t('Stock'), isNumber: true, cell: ({ stock }) => (stock === undefined ? '–' : formatCount(stock)) },
          { title: t('Limit'), isNumber: true, cell: ({ limitPerBuyer }) => limitPerBuyer ?? '–' },
          {
            title: t('Change'),
            cell: ({ sku }) =>
              skus.has(sku) ? <Badge color="blue">{t('Update')}</Badge> : <Badge color="green">{t('New')}</Badge>,
          },
        ]}
      />
    </Paper>
  );
}

export function ImportForm({ sale }: { sale: Sale }) {
  const url = path`/sales/${sale.id}/items/import`;
  const preview = useMutation({
    mutationFn: (body: File) =>
      request<{ items: ReadItem[]; ignoredColumns: string[] }>('POST', `${url}?dryRun=true`, { body }),
  });
  const file = preview.variables;
  const { items, ignoredColumns = [] } = preview.data ?? {};
  return (
    <ActionForm
      submit={items ? t('Import ({count})', { count: items.length }) : t('Import')}
      isDisabled={!items}
      run={() => request('POST', url, { body: file })}
      done={t('The items are imported.')}
    >
      <Text size="sm">
        {t(
          'An Excel or CSV file with the columns SKU, Title, Price, Stock and Limit. Prices are in {currency}. Nothing changes until you have seen the preview, and importing twice does not double the stock.',
          { currency: sale.currency },
        )}
      </Text>
      <FilePicker accept=".xlsx,.csv,.tsv,.txt" file={file} onPick={preview.mutate} />
      {preview.isPending && <Loader size="sm" role="status" aria-label={t('Loading')} />}
      {preview.error && <Failure error={preview.error} />}
      {ignoredColumns.length > 0 && (
        <Alert color="yellow">
          {t('These columns are not imported: {names}', { names: ignoredColumns.join(', ') })}
        </Alert>
      )}
      {items && <Preview sale={sale} items={items} />}
    </ActionForm>
  );
}
