import { Button, Text } from '@mantine/core';
import { IconExternalLink, IconUsersGroup } from '@tabler/icons-react';
import { useState } from 'react';
import { BusyButton } from '../shared/busy-button.js';
import { t } from '../shared/text.js';
import { useBuyerAction } from './actions.js';
import { Card } from './card.js';
import { postToDemo } from './guest.js';

export function CrowdCard({ saleId }: { saleId: string }) {
  const [arriving, setArriving] = useState(0);
  const send = useBuyerAction(async () => {
    const { buyers, seconds } = await postToDemo<{ buyers: number; seconds: number }>(`/sales/${saleId}/crowd`);
    setArriving(buyers);
    setTimeout(() => setArriving(0), seconds * 1000);
  });
  return (
    <Card title={t('See it under a crowd')}>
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
      <BusyButton {...send} disabled={arriving > 0} leftSection={<IconUsersGroup size={16} />}>
        {arriving > 0 ? t('{count} buyers are arriving', { count: arriving }) : t('Send a crowd')}
      </BusyButton>
    </Card>
  );
}
