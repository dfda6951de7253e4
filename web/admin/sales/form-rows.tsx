import { ActionIcon, Alert, Button, Group } from '@mantine/core';
import { IconPlus, IconTrash } from '@tabler/icons-react';
import type { MouseEvent, ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { t } from '../../shared/text.js';

interface RowProps {
  name: string;
  /** Left out for a row that must stay. */
  onRemove?: () => void;
  children: ReactNode;
}

/** One entry of a list in a form. */
export function FormRow({ name, onRemove, children }: RowProps) {
  return (
    <Group className="form-row" gap="xs" align="start" wrap="nowrap" role="group" aria-label={name}>
      <Group gap="xs" align="start" flex={1} miw={0}>
        {children}
      </Group>
      <ActionIcon
        mt={25}
        size={36}
        variant="subtle"
        color="gray"
        aria-label={t('Remove')}
        disabled={!onRemove}
        onClick={onRemove}
      >
        <IconTrash size={16} />
      </ActionIcon>
    </Group>
  );
}

/** The new row takes the focus before the next key can reach the field that had it. */
export function AddRowButton({ onClick, children }: { onClick: () => void; children: string }) {
  const add = ({ currentTarget }: MouseEvent<HTMLElement>) => {
    flushSync(onClick);
    const rows = [...currentTarget.closest('section')!.querySelectorAll('.form-row')];
    rows.at(-1)?.querySelector<HTMLElement>('input, select')?.focus();
  };
  return (
    <Button
      variant="light"
      size="xs"
      w="fit-content"
      leftSection={<IconPlus size={14} />}
      onClick={add}
      // A field that grows as it loses the focus would move the button from under the click.
      onMouseDown={(event) => event.preventDefault()}
    >
      {children}
    </Button>
  );
}

/** Says what will come of what is entered. It does not stop the form. */
export function FormNote({ action, children }: { action?: { label: string; run: () => void }; children: string }) {
  return (
    <Alert role="status" color="yellow" py="xs">
      <Group justify="space-between" gap="xs">
        <span style={{ flex: '1 1 240px' }}>{children}</span>
        {action && (
          <Button size="xs" variant="default" onClick={action.run}>
            {action.label}
          </Button>
        )}
      </Group>
    </Alert>
  );
}
