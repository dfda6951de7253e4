import { Tabs } from '@mantine/core';
import { useLocation } from 'wouter';
import { formatTime } from '../../shared/format.js';
import { preferences } from '../../shared/preferences.js';
import { Countdown, useServerNow } from '../../shared/server-clock.js';
import { SALE_STATUSES, Status } from '../../shared/statuses.js';
import { t, type Text } from '../../shared/text.js';
import { path } from '../api/requests.js';
import type { Sale } from '../api/types.js';
import { OrderSearch } from '../orders/orders-page.js';
import { Page } from '../parts/layout.js';
import { TestMark } from '../parts/test-mark.js';
import { WithSale } from '../sales/with-sale.js';
import { ItemsTab } from './items-tab.js';
import { LineTab } from './line-tab.js';
import { LiveTab } from './live-tab.js';
import { TestBanner } from './rehearsal.js';
import { ReportsTab } from './reports-tab.js';
import { RulesTab } from './rules-tab.js';
import { SaleActions } from './sale-actions.js';

const SALE_EVERY_MS = 5000;

const TABS: Record<string, { label: Text; Content: typeof LiveTab }> = {
  live: { label: 'Monitor', Content: LiveTab },
  items: { label: 'Items', Content: ItemsTab },
  rules: { label: 'Rules', Content: RulesTab },
  orders: { label: 'Orders', Content: ({ sale }) => <OrderSearch saleId={sale.id} /> },
  line: { label: 'Line', Content: LineTab },
  reports: { label: 'Reports', Content: ReportsTab },
};

function Schedule({ sale: { status, startsAt, endsAt, endedAt } }: { sale: Sale }) {
  const nowMs = useServerNow();
  const isOver = status === 'ended' || status === 'closed';
  const isAhead = status === 'scheduled' || (status === 'paused' && Date.parse(startsAt) > nowMs());
  const [from, to] = [startsAt, endedAt ?? endsAt].map((time) => formatTime(time, 'yyyy-MM-dd HH:mm'));
  if (endedAt && Date.parse(endedAt) < Date.parse(startsAt))
    return `${t('Ended at {time}, before its start', { time: to! })} (${preferences.timeZone})`;
  return (
    <>
      {from} – {to} ({preferences.timeZone}){endedAt && ` · ${t('Ended early')}`}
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
  const shownTab = Object.hasOwn(TABS, tab) ? tab : 'live';
  const { Content } = TABS[shownTab]!;
  return (
    <WithSale saleId={saleId} everyMs={SALE_EVERY_MS}>
      {(sale) => (
        <Page
          title={sale.title}
          back={{ href: '/sales', label: t('Sales') }}
          badge={
            <TestMark of={sale}>
              <Status of={SALE_STATUSES} value={sale.status} />
            </TestMark>
          }
          about={<Schedule sale={sale} />}
          actions={<SaleActions sale={sale} />}
        >
          {sale.test && <TestBanner sale={sale} />}
          <Tabs value={shownTab} onChange={(chosen) => navigate(path`/sales/${saleId}/${chosen ?? ''}`)}>
            <Tabs.List mb="md">
              {Object.entries(TABS).map(([name, { label }]) => (
                <Tabs.Tab key={name} value={name} px={{ base: 6, sm: 'md' }}>
                  {t(label)}
                </Tabs.Tab>
              ))}
            </Tabs.List>
            <Tabs.Panel value={shownTab}>
              <Content sale={sale} />
            </Tabs.Panel>
          </Tabs>
        </Page>
      )}
    </WithSale>
  );
}
