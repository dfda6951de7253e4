import { Button, FileButton, Group, Text } from '@mantine/core';
import { IconUpload } from '@tabler/icons-react';
import { useRef } from 'react';
import { t } from '../../shared/text.js';

interface Props {
  accept: string;
  file: File | undefined;
  /** Gets a copy in memory, so that what was previewed is what is sent, even if the file is saved again meanwhile. */
  onPick: (file: File) => void;
}

export function FilePicker({ accept, file, onPick }: Props) {
  const reset = useRef<() => void>(null);
  const pick = async (picked: File | null) => {
    if (picked) onPick(new File([await picked.arrayBuffer()], picked.name));
    // Otherwise a browser ignores the same file when it is picked again after a correction.
    reset.current?.();
  };
  return (
    <Group gap="sm">
      <FileButton accept={accept} resetRef={reset} onChange={(picked) => void pick(picked)}>
        {(button) => (
          <Button {...button} variant="light" leftSection={<IconUpload size={16} />}>
            {t('Choose a file')}
          </Button>
        )}
      </FileButton>
      <Text size="sm">{file?.name}</Text>
    </Group>
  );
}
