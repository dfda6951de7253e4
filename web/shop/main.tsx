import { Alert, Button, Container, Grid, Group, Loader, NativeSelect, Paper, Stack, Text } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { useSearchParams } from 'wouter';
import { Brand, LanguageSwitch } from '../shared/brand.js';
import { mount } from '../shared/mount.js';
import { t } from '../shared/text.js';
import { messageOf } from './actions.js';
import { CrowdCard } from './crowd-card.js';
import { becomeAnotherGuest, currentGuest, dataOf, type Guest, shop } from './guest.js';
import { Inbox } from './inbox.js';
import { MyOrders } from './my-orders.js';
import { SaleFront } from './sale-front.js';

const SALE_EVERY_MS = 1000;
const SALES_EVERY_MS = 10_000;

function Trouble({ error }: { error: Error | null }) {
  return error && <Alert color="red">{messageOf(error)}</Alert>;
}

function Storefront({ saleId, guest }: { saleId: string; guest: Guest }) {
  const { data: sale, error } = useQuery({
    queryKey: ['sale', saleId],
    queryFn: () => dataOf(shop.getSale(saleId)),
    refetchInterval: SALE_EVERY_MS,
  });
  return (
    <>
      <Trouble error={error} />
      {sale && (
        <Grid>
          <Grid.Col span={{ base: 12, md: 8 }}>
            <Stack>
              <SaleFront sale={sale} guest={guest} />
              <MyOrders sale={sale} />
            </Stack>
          </Grid.Col>
          <Grid.Col span={{ base: 12, md: 4 }}>
            <Stack>
              <CrowdCard saleId={saleId} />
              <Inbox />
            </Stack>
          </Grid.Col>
        </Grid>
      )}
    </>
  );
}

function Sales({ guest }: { guest: Guest }) {
  const { data: sales, error } = useQuery({
    queryKey: ['sales'],
    queryFn: async () => (await dataOf(shop.listSales())).data,
    refetchInterval: SALES_EVERY_MS,
  });
  // In the address, so that the choice outlasts a reload and a change of guest.
  const [search, setSearch] = useSearchParams();
  const [defaultId, setDefaultId] = useState<string>();
  const chosenId = search.get('sale') || defaultId;
  const firstId = sales?.[0]?.id;
  // Once shown, a sale stays, also when it ends and leaves the list: its orders can still be paid.
  if (!chosenId && firstId) setDefaultId(firstId);
  const options = sales?.map(({ id, title }) => ({ value: id, label: title })) ?? [];
  if (chosenId && !options.some(({ value }) => value === chosenId)) options.push({ value: chosenId, label: chosenId });
  return (
    <>
      {options.length > 1 && (
        <NativeSelect
          label={t('Sale')}
          maw={360}
          data={options}
          value={chosenId}
          onChange={(event) => setSearch({ sale: event.target.value }, { replace: true })}
        />
      )}
      {chosenId ? <Storefront key={chosenId} saleId={chosenId} guest={guest} /> : <Trouble error={error} />}
      {!chosenId && sales && <Alert>{t('No sale is open. Create one in the dashboard.')}</Alert>}
    </>
  );
}

function DemoShop() {
  const { data: guest, error, isPending } = useQuery({ queryKey: ['guest'], queryFn: currentGuest });
  useDocumentTitle(`${t('Demo shop')} · flashsale`);
  return (
    <>
      <Paper component="header" radius={0} withBorder={false} shadow="xs">
        <Container size="lg" py="sm">
          <Group justify="space-between" wrap="nowrap">
            <Group gap="xs">
              <Brand />
              <Text c="dimmed">{t('Demo shop')}</Text>
            </Group>
            <LanguageSwitch />
          </Group>
        </Container>
      </Paper>
      <Container component="main" size="lg" py="lg">
        <Stack>
          {isPending && <Loader mx="auto" role="status" aria-label={t('Loading')} />}
          <Trouble error={error} />
          {guest && (
            <>
              <Sales key={guest.buyerId} guest={guest} />
              <Group gap="xs" justify="center">
                <Text size="sm" c="dimmed">
                  {t('You are {buyerId}. No real money moves here.', { buyerId: guest.buyerId })}
                </Text>
                <Button variant="subtle" size="compact-sm" onClick={becomeAnotherGuest}>
                  {t('Be someone else')}
                </Button>
              </Group>
            </>
          )}
        </Stack>
      </Container>
    </>
  );
}

mount(DemoShop);
