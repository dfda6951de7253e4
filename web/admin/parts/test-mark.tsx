import { Badge, Group } from '@mantine/core';
import type { ReactNode } from 'react';
import { t } from '../../shared/text.js';

/** Puts a mark beside the status of whatever belongs to a test sale. */
export function TestMark({ of, children }: { of: { test: boolean }; children?: ReactNode }) {
  if (!of.test) return children;
  return (
    <Group gap={6} wrap="nowrap" display="inline-flex">
      {children}
      <Badge variant="filled" color="violet.8">
        {t('Test')}
      </Badge>
    </Group>
  );
}
