import { Alert, Group, List, SimpleGrid, Stack, Text } from '@mantine/core';
import { IconAlertTriangle, IconCircleCheck, IconDownload } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { BusyButton } from '../../shared/busy-button.js';
import { t } from '../../shared/text.js';
import { download, path, request } from '../api/requests.js';
import type { AuditReport, Sale } from '../api/types.js';
import { ActionButton } from '../parts/actions.js';
import { Panel } from '../parts/layout.js';
import { Failure } from '../parts/states.js';
import { SaleTotals, Trend } from './trend.js';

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
      <Trend sale={sale} />
      <SimpleGrid cols={{ base: 1, sm: 2 }}>
        <Exports sale={sale} />
        <Audit sale={sale} />
      </SimpleGrid>
    </Stack>
  );
}
