import { ActionIcon, Button, Group } from '@mantine/core';
import { IconPlus, IconTrash } from '@tabler/icons-react';
import type { ReactNode } from 'react';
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

export function AddRowButton({ onClick, children }: { onClick: () => void; children: string }) {
  return (
    <Button
      variant="light"
      size="xs"
      w="fit-content"
      leftSection={<IconPlus size={14} />}
      onClick={onClick}
      // A field that grows as it loses the focus would move the button from under the click.
      onMouseDown={(event) => event.preventDefault()}
    >
      {children}
    </Button>
  );
}
