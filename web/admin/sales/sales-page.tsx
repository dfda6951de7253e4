import { Progress, Stack, Text } from '@mantine/core';
import { IconBolt, IconPlus } from '@tabler/icons-react';
import { useLocation } from 'wouter';
import { SALE_STATUSES, Status, statusOptions } from '../../shared/statuses.js';
import { t } from '../../shared/text.js';
import { path, withQuery } from '../api/requests.js';
import type { Sale } from '../api/types.js';
import { RoleButton } from '../parts/actions.js';
import { FilterBar, testFilter, useFilters } from '../parts/filters.js';
import { Page, Panel, TextLink, TwoLines } from '../parts/layout.js';
import { Empty } from '../parts/states.js';
import { sum } from '../parts/sum.js';
import { PagedTable, timeColumn } from '../parts/tables.js';
import { TestMark } from '../parts/test-mark.js';

const SALES_EVERY_MS = 10_000;

function UnitsTaken({ sale }: { sale: Sale }) {
  const items = sale.items.filter(({ stockOf }) => !stockOf);
  const total = sum(items, ({ stock }) => stock);
  const taken = total - sum(items, ({ available }) => available);
  return (
    <Stack gap={4} miw={140}>
      <Text size="xs">{t('{part} of {total}', { part: taken, total })}</Text>
      <Progress size="sm" value={(100 * taken) / (total || 1)} aria-label={t('Units taken')} />
    </Stack>
  );
}

export function SalesPage() {
  const [, navigate] = useLocation();
  const { status, test } = useFilters();
  return (
    <Page
      title={t('Sales')}
      actions={
        <RoleButton needs="operator" variant="filled" icon={IconPlus} onClick={() => navigate('/new-sale')}>
          {t('New sale')}
        </RoleButton>
      }
    >
      <Panel flush>
        <FilterBar
          filters={[{ name: 'status', label: t('Status'), options: statusOptions(SALE_STATUSES) }, testFilter()]}
        />
        <PagedTable<Sale>
          url={withQuery('/sales', { status, test })}
          everyMs={SALES_EVERY_MS}
          keyOf={({ id }) => id}
          columns={[
            {
              title: t('Sale'),
              wraps: true,
              cell: ({ id, title }) => (
                <TwoLines below={id}>
                  <TextLink href={path`/sales/${id}`}>{title}</TextLink>
                </TwoLines>
              ),
            },
            {
              title: t('Status'),
              cell: (sale) => (
                <TestMark of={sale}>
                  <Status of={SALE_STATUSES} value={sale.status} />
                </TestMark>
              ),
            },
            timeColumn(t('Starts'), (sale) => sale.startsAt),
            timeColumn(t('Ends'), (sale) => sale.endedAt ?? sale.endsAt),
            { title: t('Units taken'), cell: (sale) => <UnitsTaken sale={sale} /> },
          ]}
          empty={
            <Empty
              icon={IconBolt}
              title={status ? t('No sale has this status') : test ? t('No test sales') : t('No sales yet')}
            >
              {test
                ? t('To make one, open a sale and choose “Rehearse this sale”.')
                : t('A sale offers a few items, with limited stock, from a set time.')}
            </Empty>
          }
        />
      </Panel>
    </Page>
  );
}
