import { Button, CopyButton, Group, Stack, TextInput } from '@mantine/core';
import { t } from '../../shared/text.js';
import { closeDialog, openDialog } from '../parts/dialog.js';

export function showSecret(title: string, secret: string): void {
  openDialog(
    title,
    <Stack>
      <TextInput
        readOnly
        autoFocus
        aria-label={title}
        value={secret}
        onFocus={(event) => event.target.select()}
        description={t('Copy it now and keep it safe. It is never shown again.')}
      />
      <Group justify="end" gap="xs">
        {/* Over plain HTTP a page has no clipboard, and the selected text has to do. */}
        {isSecureContext && (
          <CopyButton value={secret}>
            {({ copied, copy }) => (
              <Button variant="light" onClick={copy}>
                {copied ? t('Copied') : t('Copy')}
              </Button>
            )}
          </CopyButton>
        )}
        <Button onClick={closeDialog}>{t('Done')}</Button>
      </Group>
    </Stack>,
  );
}
