import { Alert, ColorSwatch, Group, Stack, Text } from '@mantine/core';
import { IconAlertTriangle } from '@tabler/icons-react';
import { formatCount } from '../../shared/format.js';
import { t } from '../../shared/text.js';
import { useRead } from '../api/requests.js';

const HEALTH_EVERY_MS = 5000;
// A few seconds of a busy sale. More than this means that MySQL is falling behind.
const LONG_BACKLOG = 20_000;

export interface Health {
  redis: 'up' | 'down';
  mysql: 'up' | 'down';
  backlog: number;
  parked: number;
}

/** Undefined while nothing is known, since an old "up" would mislead. */
export function useHealth(): Health | undefined {
  const { data, isError } = useRead<Health>('/health', HEALTH_EVERY_MS);
  return isError ? undefined : data;
}

function Light({ label, value, color }: { label: string; value: string; color: string }) {
  return (
    <Group gap={8} wrap="nowrap">
      <ColorSwatch size={8} withShadow={false} color={`var(--mantine-color-${color}-6)`} />
      <Text size="xs" flex={1}>
        {label}
      </Text>
      <Text size="xs" c="dimmed">
        {value}
      </Text>
    </Group>
  );
}

export function HealthLights({ health }: { health?: Health }) {
  const unknown = { value: t('Unknown'), color: 'gray' };
  const states = { up: { value: t('Working'), color: 'green' }, down: { value: t('Down'), color: 'red' } };
  const backlog = health?.redis === 'up' ? health.backlog : null;
  return (
    <Stack gap={6} role="group" aria-label={t('Health')}>
      <Light label="Redis" {...(health ? states[health.redis] : unknown)} />
      <Light label="MySQL" {...(health ? states[health.mysql] : unknown)} />
      <Light
        label={t('Changes to be saved')}
        {...(backlog === null
          ? unknown
          : { value: formatCount(backlog), color: backlog > LONG_BACKLOG ? 'orange' : 'green' })}
      />
    </Stack>
  );
}

/** Says what a fault means for the sale, on every page. */
export function HealthWarnings({ health }: { health?: Health }) {
  const warnings = [
    health?.redis === 'down' &&
      t('Redis is down, so nobody can buy. Sales go on by themselves once it is back. Tell your engineer.'),
    health?.mysql === 'down' &&
      t('MySQL is down. Payments and lists must wait, and no order expires meanwhile. Tell your engineer.'),
    Boolean(health?.parked) &&
      t(
        'MySQL has rejected changes ({count}). They are kept, and the audit of their sale lists them. Tell your engineer.',
        { count: health?.parked ?? 0 },
      ),
  ];
  return warnings.filter(Boolean).map((warning) => (
    <Alert key={String(warning)} color="red" icon={<IconAlertTriangle />} mb="md">
      {warning}
    </Alert>
  ));
}
