import { Alert, Group, Paper, SimpleGrid, Stack, Text, Title } from '@mantine/core';
import { useSessionStorage } from '@mantine/hooks';
import { IconBell, IconBellOff, IconUsers } from '@tabler/icons-react';
import { useQuery } from '@tanstack/react-query';
import type { Entry, Sale } from '../../src/client/index.js';
import { BusyButton } from '../shared/busy-button.js';
import { Countdown } from '../shared/server-clock.js';
import { t } from '../shared/text.js';
import { useBuyerAction } from './actions.js';
import { dataOf, type Guest, shop } from './guest.js';
import { ItemCard } from './item-card.js';

const ENTRY_EVERY_MS = 2000;
const SHOWN_ITEMS = 60;

interface Props {
  sale: Sale;
  guest: Guest;
}

/** What this guest has done in this sale, which a shop would keep with its customer's account. */
function useRemembered(what: string, { sale, guest }: Props) {
  return useSessionStorage({ key: `flashsale.${what}.${guest.buyerId}.${sale.id}`, defaultValue: false });
}

function Banner(props: Props) {
  const { sale } = props;
  const [isFollowing, setFollowing] = useRemembered('follows', props);
  const follow = useBuyerAction(async () => {
    await dataOf<unknown>(isFollowing ? shop.unfollowSale(sale.id) : shop.followSale(sale.id));
    setFollowing(!isFollowing);
  });
  const isAhead = sale.status === 'scheduled';
  return (
    <Paper p={{ base: 'md', sm: 'xl' }} withBorder={false} c="white" bg="linear-gradient(120deg, #364fc7, #7048e8)">
      <Group justify="space-between" align="end">
        <Stack gap="xs" align="start">
          <Title order={1} size="h2">
            {sale.title}
          </Title>
          {sale.limitPerBuyer !== null && (
            <Text size="sm">{t('Limit: {count} for each buyer', { count: sale.limitPerBuyer })}</Text>
          )}
          <BusyButton
            variant="white"
            size="xs"
            leftSection={isFollowing ? <IconBellOff size={14} /> : <IconBell size={14} />}
            {...follow}
          >
            {isFollowing ? t('Stop following') : t('Follow this sale')}
          </BusyButton>
        </Stack>
        {isAhead || sale.status === 'live' ? (
          <div>
            <Text size="sm">{isAhead ? t('Starts in') : t('Ends in')}</Text>
            <Text fz={30} fw={700} lh={1.1}>
              <Countdown to={isAhead ? sale.startsAt : sale.endsAt} />
            </Text>
          </div>
        ) : (
          <Text fw={700}>{sale.status === 'paused' ? t('The sale is paused.') : t('The sale has ended.')}</Text>
        )}
      </Group>
    </Paper>
  );
}

function Place({ entry: { saleId, sku, state, position } }: { entry: Entry }) {
  const leave = useBuyerAction(() => dataOf(shop.leaveLine(saleId)));
  if (state === 'lost')
    return <Alert color="gray">{t('The line for {sku} did not reach you this time.', { sku })}</Alert>;
  return (
    state === 'waiting' && (
      <Alert icon={<IconUsers />} role="status">
        <Group justify="space-between">
          {position === null
            ? t('You are in the draw for {sku}. Your place shows when the sale starts.', { sku })
            : t('You are number {position} in line for {sku}.', { position, sku })}
          <BusyButton size="xs" variant="default" {...leave}>
            {t('Leave the line')}
          </BusyButton>
        </Group>
      </Alert>
    )
  );
}

export function SaleFront(props: Props) {
  const { sale } = props;
  const [hasEntered, setEntered] = useRemembered('entered', props);
  const { data: entry } = useQuery({
    queryKey: ['entry', sale.id],
    queryFn: () => dataOf(shop.getEntry(sale.id)),
    enabled: hasEntered,
    refetchInterval: ({ state }) => state.data?.state === 'waiting' && ENTRY_EVERY_MS,
  });
  const mayEnter = entry?.state !== 'waiting' && entry?.state !== 'ordered';
  return (
    <>
      <Banner {...props} />
      {entry && <Place entry={entry} />}
      <SimpleGrid cols={{ base: 2, sm: 3 }}>
        {sale.items.slice(0, SHOWN_ITEMS).map((item) => (
          <ItemCard key={item.sku} sale={sale} item={item} mayEnter={mayEnter} onEntered={() => setEntered(true)} />
        ))}
      </SimpleGrid>
    </>
  );
}
