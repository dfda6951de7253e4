import { Code, SimpleGrid, Stack, Text } from '@mantine/core';
import { IconPencil } from '@tabler/icons-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { formatCount, formatDuration, formatTime } from '../../shared/format.js';
import { t } from '../../shared/text.js';
import { valueName } from '../api/names.js';
import { path } from '../api/requests.js';
import { useMay } from '../api/session.js';
import type { Item, Sale } from '../api/types.js';
import { RoleButton } from '../parts/actions.js';
import { Panel } from '../parts/layout.js';
import { ListTable } from '../parts/tables.js';
import { rulesOfItems } from '../sales/more-rules.js';
import { buyersText } from '../sales/rule-values.js';
import { hasOwnGrace } from '../sales/sale-values.js';
import { Invitations } from './invitations.js';

const NAMED_SKUS = 12;

function countOrNone(count: number | null): string {
  return count === null ? t('No limit') : formatCount(count);
}

function skusOf(items: Item[]): string {
  const named =
    items
      .slice(0, NAMED_SKUS)
      .map(({ sku }) => sku)
      .join(', ') || '–';
  return items.length > NAMED_SKUS ? `${named} … (${formatCount(items.length)})` : named;
}

function Settings({ sale }: { sale: Sale }) {
  const [, navigate] = useLocation();
  const settings: [name: string, value: string][] = [
    [t('Sale ID'), sale.id],
    [t('Currency'), sale.currency],
    [t('Who gets a unit'), valueName('line', sale.line)],
    [t('Limit per buyer'), countOrNone(sale.limitPerBuyer)],
    [t('Abandoned orders allowed'), countOrNone(sale.maxLapsedOrders)],
    [t('Regions'), sale.regionIds.join(', ') || t('Everywhere')],
    [t('Time to pay'), formatDuration(sale.paymentWindowSeconds)],
    [t('Late payments'), formatDuration(sale.latePaymentSeconds)],
    [t('Visibility'), valueName('visibility', sale.visibility)],
    [t('Show buyers how many units are left'), sale.showStock ? t('Yes') : t('No')],
    [t('Allow carts'), sale.carts ? t('Yes') : t('No')],
  ];
  if (sale.onePer.length > 0) settings.push([t('One for each person'), sale.onePer.join(', ')]);
  if (hasOwnGrace(sale)) settings.push([t('Seconds of grace for payments'), formatCount(sale.paymentGraceSeconds)]);
  if (sale.linePerSecond !== null)
    settings.push([t('Orders from the line per second'), formatCount(sale.linePerSecond)]);
  if (sale.room) {
    settings.push(
      [t('Room opens'), formatTime(sale.room.opensAt)],
      [t('Buyers let in per second'), formatCount(sale.room.admitPerSecond)],
      [t('Time to buy'), formatDuration(sale.room.passSeconds)],
    );
  }
  if (sale.challenge !== 'off') settings.push([t('Check for scripts'), valueName('challenge', sale.challenge)]);
  const edit = sale.status !== 'closed' && (
    <RoleButton needs="operator" icon={IconPencil} onClick={() => navigate(path`/sales/${sale.id}/edit`)}>
      {t('Edit sale')}
    </RoleButton>
  );
  return (
    <Panel title={t('Rules')} actions={edit}>
      <SimpleGrid cols={{ base: 2, md: 4 }}>
        {settings.map(([name, value]) => (
          <div key={name} role="group" aria-label={name}>
            <Text size="xs" c="dimmed">
              {name}
            </Text>
            <Text size="sm" fw={500}>
              {value}
            </Text>
          </div>
        ))}
      </SimpleGrid>
    </Panel>
  );
}

function buyersOf(rule: Sale['access'][number]): ReactNode {
  return (
    <>
      {buyersText(rule)} {rule.code && <Code>{rule.code}</Code>}
    </>
  );
}

function Access({ sale: { access, startsAt } }: { sale: Sale }) {
  const isOpenToAll = access.some(({ kind }) => kind === 'everyone');
  return (
    <Panel title={t('Who may buy, and when')} about={!isOpenToAll && t('Nobody else can buy.')} flush>
      <ListTable
        rows={access}
        keyOf={(rule) => String(access.indexOf(rule))}
        columns={[
          { title: t('Buyers'), wraps: true, cell: buyersOf },
          { title: t('May buy from'), cell: (rule) => formatTime(rule.startsAt ?? startsAt) },
        ]}
      />
    </Panel>
  );
}

function Groups({ sale: { groups, items } }: { sale: Sale }) {
  return (
    <Panel title={t('Groups')} flush>
      <ListTable
        rows={groups}
        keyOf={({ id }) => id}
        columns={[
          { title: t('Group'), cell: ({ id }) => id },
          { title: t('Limit per buyer'), cell: ({ limitPerBuyer }) => countOrNone(limitPerBuyer) },
          { title: t('Items'), wraps: true, cell: ({ id }) => skusOf(items.filter(({ group }) => group === id)) },
        ]}
      />
    </Panel>
  );
}

function Slots({ sale }: { sale: Sale }) {
  const timesOf = (item: Item) =>
    [item.startsAt ?? sale.startsAt, item.endsAt ?? sale.endsAt].map((time) => formatTime(time)).join(' – ');
  const slots = [...Map.groupBy(sale.items, timesOf)].sort(([one], [other]) => one.localeCompare(other));
  return (
    <Panel title={t('Time slots')} flush>
      <ListTable
        rows={slots}
        keyOf={([times]) => times}
        columns={[
          { title: t('Time slot'), cell: ([times]) => times },
          { title: t('Items'), wraps: true, cell: ([, items]) => skusOf(items) },
        ]}
      />
    </Panel>
  );
}

function SharedStock({ sale }: { sale: Sale }) {
  const pools = [...Map.groupBy(sale.items, ({ sku, stockOf }) => stockOf ?? sku)].filter(
    ([, items]) => items.length > 1,
  );
  return (
    <Panel title={t('Shared stock')} flush>
      <ListTable
        rows={pools}
        keyOf={([owner]) => owner}
        columns={[
          { title: t('Items'), wraps: true, cell: ([, items]) => skusOf(items) },
          { title: t('Stock'), isNumber: true, cell: ([, items]) => formatCount(items[0]!.stock) },
        ]}
      />
    </Panel>
  );
}

export function RulesTab({ sale }: { sale: Sale }) {
  const ofItems = rulesOfItems(sale.items);
  const showsInvitations = useMay('operator') && sale.access.some(({ kind }) => kind === 'invited');
  return (
    <Stack>
      <Settings sale={sale} />
      {sale.access.length > 0 && <Access sale={sale} />}
      {showsInvitations && <Invitations sale={sale} />}
      {sale.groups.length > 0 && <Groups sale={sale} />}
      {ofItems.includes('slots') && <Slots sale={sale} />}
      {ofItems.includes('sharing') && <SharedStock sale={sale} />}
    </Stack>
  );
}
