import { Alert, Button, Group, Skeleton, Stack, Text, ThemeIcon } from '@mantine/core';
import { type Icon, IconAlertTriangle, IconZoomQuestion } from '@tabler/icons-react';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ComponentProps, ReactNode } from 'react';
import { formatTime } from '../../shared/format.js';
import { detailText, fieldErrorText, nameOf, t, type Text as Phrase } from '../../shared/text.js';
import { placeName } from '../api/names.js';
import { isNotFound, path, Refusal, useRead } from '../api/requests.js';

const FAILURES: Record<string, Phrase> = {
  unreachable: 'The service did not answer',
  unavailable: 'The service cannot reach its storage, or is too busy',
  internal: 'The service failed',
  invalid_request: 'Something needs correcting',
  unauthorized: 'This token is not valid',
  forbidden: 'Your role does not allow this',
  not_found: 'This was not found',
  already_exists: 'This ID is already in use',
  invalid_state: 'This is not possible in the present state',
  insufficient_stock: 'Not that many units are free',
  stale: 'The sale has changed',
  too_large: 'This is too large',
  idempotency_conflict: 'An earlier try went through with other values',
};

function refusalOf(error: Error): Refusal {
  return error instanceof Refusal ? error : new Refusal('unreachable');
}

export function Failure({ error, children }: { error: Error; children?: ReactNode }) {
  const { code, problem, errors, changes, requestId } = refusalOf(error);
  return (
    <Alert color="red" icon={<IconAlertTriangle />} title={nameOf(code, FAILURES)}>
      <Stack gap={4} align="start" mah={240} style={{ overflowY: 'auto' }}>
        {errors.length === 0 && detailText({ ...problem, code })}
        {errors.map((fault, index) => (
          <span key={index}>
            <b>{placeName(fault.field)}</b>: {fieldErrorText(fault)}
          </span>
        ))}
        {changes.map((change) => (
          <b key={change}>{change}</b>
        ))}
        {children}
      </Stack>
      {requestId && (
        <Text size="xs" c="dimmed" mt={6}>
          {t('Request ID')}: <span style={{ userSelect: 'all' }}>{requestId}</span>
        </Text>
      )}
    </Alert>
  );
}

/** The loading and failed states of a reading. One that fails to refresh stays, under a warning that dates it. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  if (query.isPending) {
    return (
      <Stack p="md" role="status" aria-label={t('Loading')}>
        <Skeleton h={16} w="40%" />
        <Skeleton h={16} />
        <Skeleton h={16} w="75%" />
      </Stack>
    );
  }
  const retry = (
    <Button size="compact-sm" variant="default" onClick={() => void query.refetch()}>
      {t('Try again')}
    </Button>
  );
  if (query.data === undefined) return query.error && <Failure error={query.error}>{retry}</Failure>;
  const readAt = formatTime(new Date(query.dataUpdatedAt).toISOString(), 'HH:mm:ss');
  return (
    <>
      {/* One line, since in an outage each reading of a page has its own, and the figures must stay in sight. */}
      {query.error && (
        <Alert color="yellow" py={6} mb={4}>
          <Group gap="xs" justify="space-between">
            <span>
              <b>{nameOf(refusalOf(query.error).code, FAILURES)}</b> ·{' '}
              {t('What you see is from {time}.', { time: readAt })}
            </span>
            {retry}
          </Group>
        </Alert>
      )}
      {children(query.data)}
    </>
  );
}

export function Empty({ icon: Symbol, title, children }: { icon: Icon; title: string; children?: ReactNode }) {
  return (
    <Stack align="center" ta="center" gap={6} py={48} px="md">
      <ThemeIcon variant="light" color="gray" size={48} radius="xl">
        <Symbol stroke={1.5} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      <Text c="dimmed" size="sm" maw={440}>
        {children}
      </Text>
    </Stack>
  );
}

function IfSaleExists({ saleId, children }: { saleId: string; children: ReactNode }) {
  const sale = useRead(path`/sales/${saleId}`);
  if (!isNotFound(sale.error)) return <Loaded query={sale}>{() => children}</Loaded>;
  return <Empty icon={IconZoomQuestion} title={t('There is no sale with the ID {id}', { id: saleId })} />;
}

/** For a list that is filtered by a typed ID: a mistyped sale has no rows either. */
export function EmptyOfSale({ saleId, ...empty }: ComponentProps<typeof Empty> & { saleId: string | undefined }) {
  return saleId ? (
    <IfSaleExists saleId={saleId}>
      <Empty {...empty} />
    </IfSaleExists>
  ) : (
    <Empty {...empty} />
  );
}
