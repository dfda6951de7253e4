import { Code, Stack } from '@mantine/core';
import { IconDownload, IconUsers } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import { formatCount } from '../../shared/format.js';
import { ENTRY_STATES, Status, statusOptions } from '../../shared/statuses.js';
import { t } from '../../shared/text.js';
import { download, path, readPublic, request, withQuery } from '../api/requests.js';
import type { Draw, Entry, Sale } from '../api/types.js';
import { ActionButton, confirm, IN_ROW, RoleButton } from '../parts/actions.js';
import { visibleId } from '../parts/buyer-id.js';
import { FilterBar, useFilters } from '../parts/filters.js';
import { Panel, TextLink, TwoLines } from '../parts/layout.js';
import { Empty, Loaded } from '../parts/states.js';
import { PagedTable, timeColumn } from '../parts/tables.js';

const ENTRIES_EVERY_MS = 5000;

function DrawProof({ sale }: { sale: Sale }) {
  const draw = useQuery({
    queryKey: ['draw', sale.id, sale.status],
    queryFn: () => readPublic<Draw>(path`/sales/${sale.id}/draw?limit=1`),
  });
  return (
    <Panel
      title={t('Draw')}
      about={t(
        'The seed sets the order of the draw. Its fingerprint is public beforehand, so buyers can check that it was not swapped.',
      )}
    >
      <Loaded query={draw}>
        {({ seedHash, seed }) => (
          <>
            <TwoLines below={<Code>{seedHash}</Code>}>{t('Fingerprint of the seed')}</TwoLines>
            <TwoLines below={seed ? <Code>{seed}</Code> : t('Secret until the start')}>{t('Seed')}</TwoLines>
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function EntryExports({ sale }: { sale: Sale }) {
  const save = (file: string) => () => download(path`/sales/${sale.id}/${file}`, `${sale.id}-${file}`);
  return (
    <>
      <ActionButton variant="light" icon={IconDownload} run={save('entries.xlsx')}>
        Excel
      </ActionButton>
      <ActionButton run={save('entries.csv')}>CSV</ActionButton>
    </>
  );
}

function RemoveEntry({ entry: { saleId, buyerId } }: { entry: Entry }) {
  const onClick = () =>
    confirm(
      t('Remove the entry of {buyer}?', { buyer: visibleId(buyerId) }),
      t('This is final. The buyer is told, and can no longer enter or buy in this sale.'),
      {
        submit: t('Remove entry'),
        run: () => request('DELETE', path`/sales/${saleId}/entries/${buyerId}`),
        done: t('The entry is removed.'),
      },
    );
  return (
    <RoleButton needs="operator" {...IN_ROW} color="red" onClick={onClick}>
      {t('Remove')}
    </RoleButton>
  );
}

function EntryStatus({ entry }: { entry: Entry }) {
  return (
    <TwoLines below={entry.reason === 'removed' && t('Removed by the shop')}>
      <Status of={ENTRY_STATES} value={entry.state} />
    </TwoLines>
  );
}

export function LineTab({ sale }: { sale: Sale }) {
  const { sku, state } = useFilters();
  const isBeforeDraw = sale.line === 'draw' && sale.status === 'scheduled';
  return (
    <Stack>
      {/* Buyers cannot see a hidden sale, so its draw is not published. */}
      {sale.line === 'draw' && sale.visibility !== 'hidden' && <DrawProof sale={sale} />}
      <Panel
        flush
        title={isBeforeDraw ? t('Review the entries before the draw') : t('Entries in the line')}
        about={
          isBeforeDraw &&
          t('Export the entries, check them against your customers, and remove those that should not take part.')
        }
        actions={<EntryExports sale={sale} />}
      >
        <FilterBar
          filters={[
            { name: 'sku', label: t('SKU'), options: sale.items.map((item) => ({ value: item.sku, label: item.sku })) },
            { name: 'state', label: t('Status'), options: statusOptions(ENTRY_STATES) },
          ]}
        />
        <PagedTable<Entry>
          url={withQuery(path`/sales/${sale.id}/entries`, { sku, state })}
          everyMs={ENTRIES_EVERY_MS}
          keyOf={({ buyerId }) => buyerId}
          columns={[
            { title: t('Buyer'), wraps: true, cell: (entry) => entry.buyerId },
            { title: t('Item'), cell: (entry) => `${entry.sku} × ${formatCount(entry.quantity)}` },
            { title: t('Status'), cell: (entry) => <EntryStatus entry={entry} /> },
            { title: t('Place'), isNumber: true, cell: ({ position }) => (position ? formatCount(position) : '–') },
            {
              title: t('Order'),
              cell: ({ orderId }) => (orderId ? <TextLink href={path`/orders/${orderId}`}>{orderId}</TextLink> : '–'),
            },
            timeColumn(t('Joined'), (entry) => entry.createdAt),
            ...(sale.line === 'draw'
              ? [{ title: t('Salt'), wraps: true, cell: ({ salt }: Entry) => (salt ? <Code>{salt}</Code> : '–') }]
              : []),
            { cell: (entry) => entry.state === 'waiting' && <RemoveEntry entry={entry} /> },
          ]}
          empty={
            <Empty icon={IconUsers} title={t('No entries')}>
              {sale.line === 'off' &&
                t('This sale is first come, first served. To add a waiting list or a draw, edit the sale.')}
            </Empty>
          }
        />
      </Panel>
    </Stack>
  );
}
