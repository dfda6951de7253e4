import { Alert, Group, List, SimpleGrid, Stack, Text } from '@mantine/core';
import { IconAlertTriangle, IconCircleCheck, IconDownload } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { BusyButton } from '../../shared/busy-button.js';
import { formatCount, formatMoney } from '../../shared/format.js';
import { ORDER_STATUSES, statusOptions } from '../../shared/statuses.js';
import { t } from '../../shared/text.js';
import { download, path, request, useRead } from '../api/requests.js';
import type { AuditReport, Sale } from '../api/types.js';
import { ActionButton } from '../parts/actions.js';
import { Figure, Panel } from '../parts/layout.js';
import { Failure, Loaded } from '../parts/states.js';
import { sum } from '../parts/sum.js';
import { Summary } from './summary.js';
import { Trend } from './trend.js';

const TOTALS_EVERY_MS = 15_000;

interface Totals {
  orders: Record<string, number>;
  revenue: number;
  refunded: number;
}

function SaleTotals({ sale }: { sale: Sale }) {
  return (
    <Loaded query={useRead<Totals>(path`/sales/${sale.id}/totals`, TOTALS_EVERY_MS)}>
      {({ orders, revenue, refunded }) => (
        <>
          <Group align="stretch">
            <Figure
              label={t('Revenue')}
              value={formatMoney(revenue, sale.currency)}
              note={t('Before refunds, and without shipping, tax or coupons')}
            />
            <Figure
              label={t('Money refunded')}
              value={formatMoney(refunded, sale.currency)}
              note={t('Also of payments that bought nothing')}
            />
            <Figure label={t('Orders')} value={formatCount(sum(Object.values(orders), (count) => count))} />
          </Group>
          <Group align="stretch">
            {statusOptions(ORDER_STATUSES).map(({ value, label }) => (
              <Figure key={value} label={label} value={formatCount(orders[value] ?? 0)} />
            ))}
          </Group>
        </>
      )}
    </Loaded>
  );
}

function Exports({ sale }: { sale: Sale }) {
  const save = (file: string) => () => download(path`/sales/${sale.id}/${file}`, `${sale.id}-${file}`);
  return (
    <Panel
      title={t('Export')}
      about={t('Use Excel for people, and CSV for other programs: Excel shortens the long IDs of a CSV.')}
    >
      {Object.entries({ orders: t('Orders'), payments: t('Payments') }).map(([name, label]) => (
        <Group key={name} gap="xs" role="group" aria-label={label}>
          <Text size="sm" fw={500} flex={1}>
            {label}
          </Text>
          <ActionButton variant="light" icon={IconDownload} run={save(`${name}.xlsx`)}>
            Excel
          </ActionButton>
          <ActionButton run={save(`${name}.csv`)}>CSV</ActionButton>
        </Group>
      ))}
    </Panel>
  );
}

function Audit({ sale }: { sale: Sale }) {
  const audit = useMutation({ mutationFn: () => request<AuditReport>('GET', path`/sales/${sale.id}/audit`) });
  return (
    <Panel title={t('Audit')} about={t('Checks that stock, orders and payments add up. It changes nothing.')}>
      <Group>
        <BusyButton variant="light" loading={audit.isPending} onClick={() => audit.mutate()}>
          {t('Run the audit')}
        </BusyButton>
      </Group>
      {audit.error && <Failure error={audit.error} />}
      {audit.data?.ok && <Alert color="green" icon={<IconCircleCheck />} title={t('The books add up')} />}
      {audit.data?.ok === false && (
        <Alert color="red" icon={<IconAlertTriangle />} title={t('The books differ. Send this list to your engineer')}>
          <List size="sm">
            {audit.data.findings.map(({ code, detail }, index) => (
              <List.Item key={index}>
                <b>{code}</b>: {detail}
              </List.Item>
            ))}
          </List>
        </Alert>
      )}
    </Panel>
  );
}

export function ReportsTab({ sale }: { sale: Sale }) {
  return (
    <Stack>
      <SaleTotals sale={sale} />
      <Summary sale={sale} />
      <Trend sale={sale} />
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <Exports sale={sale} />
        <Audit sale={sale} />
      </SimpleGrid>
    </Stack>
  );
}
