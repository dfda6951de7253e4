import { Button, Paper, Stack, Text, Title } from '@mantine/core';
import { IconExternalLink, IconUsersGroup } from '@tabler/icons-react';
import { useMutation } from '@tanstack/react-query';
import { BusyButton } from '../shared/busy-button.js';
import { t } from '../shared/text.js';
import { getToken, postToDemo } from './guest.js';

export function CrowdCard({ saleId }: { saleId: string }) {
  const crowd = useMutation({
    mutationFn: async () =>
      postToDemo<{ buyers: number; seconds: number }>(`/sales/${saleId}/crowd`, {
        authorization: `Bearer ${await getToken()}`,
      }),
    onSuccess: ({ seconds }): void => void setTimeout(crowd.reset, seconds * 1000),
  });
  return (
    <Paper component="section" aria-label={t('See it under a crowd')} p="md">
      <Stack gap="sm">
        <Title order={2} size="h5">
          {t('See it under a crowd')}
        </Title>
        <Text size="sm" c="dimmed">
          {t(
            'Open the dashboard with the admin token that the terminal showed. Then send in buyers, who order, pay, cancel or walk away.',
          )}
        </Text>
        <Button
          component="a"
          href={`/admin/sales/${saleId}`}
          target="_blank"
          variant="default"
          rightSection={<IconExternalLink size={16} />}
        >
          {t('Open the dashboard')}
        </Button>
        <BusyButton
          loading={crowd.isPending}
          disabled={crowd.isSuccess}
          onClick={() => crowd.mutate()}
          leftSection={<IconUsersGroup size={16} />}
        >
          {crowd.data ? t('{count} buyers are arriving', { count: crowd.data.buyers }) : t('Send a crowd')}
        </BusyButton>
        {crowd.error && (
          <Text size="sm" role="alert">
            {crowd.error.message}
          </Text>
        )}
      </Stack>
    </Paper>
  );
}
