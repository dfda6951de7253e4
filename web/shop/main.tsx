import { Alert, Button, Container, Grid, Group, NativeSelect, Paper, Stack, Text, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { useQuery } from '@tanstack/react-query';
import { Redirect, useSearchParams } from 'wouter';
import { Brand, LanguageSwitch } from '../shared/brand.js';
import { mount } from '../shared/mount.js';
import { t } from '../shared/text.js';
import { CrowdCard } from './crowd-card.js';
import { becomeAnotherGuest, shop, signIn } from './guest.js';
import { WidgetHost } from './widget-host.js';

const SALES_EVERY_MS = 10_000;

function Sales() {
  const { data: list } = useQuery({
    queryKey: ['sales'],
    queryFn: () => shop.listSales(),
    refetchInterval: SALES_EVERY_MS,
  });
  const options = list?.ok ? list.data.data.map(({ id, title }) => ({ value: id, label: title })) : [];
  // In the address, so that a sale outlasts a reload, also when it has left the list: its orders can still be paid.
  const [search, setSearch] = useSearchParams();
  const saleId = search.get('sale');
  if (!saleId) {
    if (options[0]) return <Redirect to={`/?sale=${options[0].value}`} replace />;
    return (
      list && (
        <Alert>{list.ok ? t('No sale is open. Create one in the dashboard.') : t('The service did not answer')}</Alert>
      )
    );
  }
  if (!options.some(({ value }) => value === saleId)) options.push({ value: saleId, label: saleId });
  return (
    <Grid>
      <Grid.Col span={{ base: 12, md: 8 }}>
        <WidgetHost saleId={saleId} />
      </Grid.Col>
      <Grid.Col span={{ base: 12, md: 4 }}>
        <Stack>
          <NativeSelect
            label={t('Sale')}
            data={options}
            value={saleId}
            onChange={(event) => setSearch({ sale: event.target.value })}
          />
          <CrowdCard key={saleId} saleId={saleId} />
          <WhoYouAre />
        </Stack>
      </Grid.Col>
    </Grid>
  );
}

function WhoYouAre() {
  const { data: guest } = useQuery({ queryKey: ['guest'], queryFn: signIn, retry: true });
  return (
    guest && (
      <Group gap="xs" justify="center">
        <Text size="sm" c="dimmed" ta="center">
          {t('You are {buyerId}. No real money moves here.', { buyerId: guest.buyerId })}
        </Text>
        <Button variant="default" size="compact-sm" onClick={becomeAnotherGuest}>
          {t('Be someone else')}
        </Button>
      </Group>
    )
  );
}

function DemoShop() {
  useDocumentTitle(`${t('Demo shop')} · flashsale`);
  return (
    <>
      <Paper component="header" radius={0} withBorder={false} shadow="xs">
        <Container size="lg" py="sm">
          <Group justify="space-between" wrap="nowrap">
            <Group gap="xs">
              <Brand />
              <Title order={1} fz="md" fw={400} c="dimmed">
                {t('Demo shop')}
              </Title>
            </Group>
            <LanguageSwitch />
          </Group>
        </Container>
      </Paper>
      <Container component="main" size="lg" py="lg">
        <Sales />
      </Container>
    </>
  );
}

mount(DemoShop);
