import { Text } from '@mantine/core';
import { useDocumentVisibility } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import type { InboxMessage } from '../../src/client/index.js';
import { formatTime } from '../shared/format.js';
import { queries } from '../shared/mount.js';
import { t } from '../shared/text.js';
import { messageOf } from './actions.js';
import { Card } from './card.js';
import { dataOf, shop } from './guest.js';

const SHOWN_MESSAGES = 10;

function textOf(message: InboxMessage): string {
  switch (message.type) {
    case 'order.created':
      return t('It is your turn: {sku} is held for you. Pay to keep it.', { sku: message.data.sku });
    case 'order.paid':
      return t('Your order for {sku} is paid.', { sku: message.data.sku });
    case 'order.expired':
      return t('Your order for {sku} has expired.', { sku: message.data.sku });
    case 'entry.lost':
      return t('The line for {sku} did not reach you this time.', { sku: message.data.sku });
    case 'sale.started':
      return t('{title} has started.', { title: message.data.title });
    case 'sale.announcement':
      return message.data.text;
  }
}

export function Inbox() {
  const { data: inbox, error } = useQuery({
    queryKey: ['inbox'],
    queryFn: () => dataOf(shop.listInbox({ limit: SHOWN_MESSAGES })),
  });
  // A browser has six connections to a host, and a stream keeps one. Hidden tabs give theirs back.
  const isVisible = useDocumentVisibility() === 'visible';
  useEffect(() => {
    if (!isVisible) return undefined;
    const leaving = new AbortController();
    // A message means that an order or an entry has changed too.
    const refresh = () => void queries.invalidateQueries();
    void shop.watchInbox(refresh, { signal: leaving.signal, onOpen: refresh });
    return () => leaving.abort();
  }, [isVisible]);
  return (
    <Card title={t('Inbox')}>
      {!inbox?.data.length && (
        <Text size="sm" c="dimmed">
          {error ? messageOf(error) : t('News of your orders, and of sales that you follow, arrives here.')}
        </Text>
      )}
      <div role="log">
        {inbox?.data.map((message) => (
          <Text key={message.id} size="sm" mb={6}>
            <Text span inherit c="dimmed" mr={8}>
              {formatTime(message.createdAt, 'HH:mm:ss')}
            </Text>
            {textOf(message)}
          </Text>
        ))}
      </div>
    </Card>
  );
}
