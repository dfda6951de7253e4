import { Tabs } from '@mantine/core';
import { useLocation } from 'wouter';
import { formatTime } from '../../shared/format.js';
import { preferences } from '../../shared/preferences.js';
import { Countdown } from '../../shared/server-clock.js';
import { SALE_STATUSES, Status } from '../../shared/statuses.js';
import { t, type Text } from '../../shared/text.js';
import { path, useRead } from '../api/requests.js';
import type { Sale } from '../api/types.js';
import { OrderSearch } from '../orders/orders-page.js';
import { Page } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { ItemsTab } from './items-tab.js';
import { LineTab } from './line-tab.js';
import { LiveTab } from './live-tab.js';
import { ReportsTab } from './reports-tab.js';
import { SaleActions } from './sale-actions.js';

const SALE_EVERY_MS = 5000;

const TABS: Record<string, { label: Text; Content: typeof LiveTab }> = {
  live: { label: 'Monitor', Content: LiveTab },
  items: { label: 'Items', Content: ItemsTab },
  orders: { label: 'Orders', Content: ({ sale }) => <OrderSearch saleId={sale.id} /> },
  line: { label: 'Line', Content: LineTab },
  reports: { label: 'Reports', Content: ReportsTab },
};

function Schedule({ sale: { status, startsAt, endsAt } }: { sale: Sale }) {
  const isOver = status === 'ended' || status === 'closed';
  const isAhead = status === 'scheduled' || (status === 'paused' && Date.parse(startsAt) > Date.now());
  const [from, to] = [startsAt, endsAt].map((time) => formatTime(time, 'yyyy-MM-dd HH:mm'));
  return (
    <>
      {from} – {to} ({preferences.timeZone})
      {!isOver && (
        <>
          {' · '}
          <span style={{ whiteSpace: 'nowrap' }}>
            {isAhead ? t('Starts in') : t('Ends in')} <Countdown to={isAhead ? startsAt : endsAt} />
          </span>
        </>
      )}
    </>
  );
}

export function SalePage({ saleId, tab = '' }: { saleId: string; tab?: string }) {
  const [, navigate] = useLocation();
  const query = useRead<Sale>(path`/sales/${saleId}`, SALE_EVERY_MS);
  const sale = query.data;
  const shownTab = Object.hasOwn(TABS, tab) ? tab : 'live';
  const { Content } = TABS[shownTab]!;
  return (
    <Page
      title={sale?.title ?? saleId}
      back={{ href: '/sales', label: t('Sales') }}
      badge={sale && <Status of={SALE_STATUSES} value={sale.status} />}
      about={sale && <Schedule sale={sale} />}
      actions={sale && <SaleActions sale={sale} />}
    >
      <Loaded query={query}>
        {(loaded) => (
          <Tabs value={shownTab} onChange={(chosen) => navigate(path`/sales/${saleId}/${chosen ?? ''}`)}>
            <Tabs.List mb="md">
              {Object.entries(TABS).map(([name, { label }]) => (
                <Tabs.Tab key={name} value={name} px={{ base: 'xs', sm: 'md' }}>
                  {t(label)}
                </Tabs.Tab>
              ))}
            </Tabs.List>
            <Tabs.Panel value={shownTab}>
              <Content sale={loaded} />
            </Tabs.Panel>
          </Tabs>
        )}
      </Loaded>
    </Page>
  );
}
