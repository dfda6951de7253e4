import {
  type Icon,
  IconBan,
  IconBolt,
  IconCreditCardRefund,
  IconError404,
  IconHistory,
  IconKey,
  IconMap2,
  IconReceipt,
  IconWebhook,
} from '@tabler/icons-react';
import type { ComponentType } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { t, type Text } from '../../shared/text.js';
import type { Role } from '../api/session.js';
import { OrderPage } from '../orders/order-page.js';
import { OrdersPage } from '../orders/orders-page.js';
import { PaymentsPage } from '../orders/payments-page.js';
import { Empty } from '../parts/states.js';
import { SalePage } from '../sale/sale-page.js';
import { CopySalePage, EditSalePage, NewSalePage } from '../sales/sale-form-pages.js';
import { SalesPage } from '../sales/sales-page.js';
import { ActivityPage } from '../settings/activity-page.js';
import { BansPage } from '../settings/bans-page.js';
import { KeysPage } from '../settings/keys-page.js';
import { RegionsPage } from '../settings/regions-page.js';
import { DeliveriesPage, WebhooksPage } from '../settings/webhooks-page.js';

export interface Section {
  path: string;
  /** Added to the link in the menu. */
  query?: string;
  label: Text;
  icon: Icon;
  needs: Role;
  page: ComponentType;
}

export const SECTIONS: Section[] = [
  { path: '/sales', label: 'Sales', icon: IconBolt, needs: 'viewer', page: SalesPage },
  { path: '/orders', label: 'Orders', icon: IconReceipt, needs: 'viewer', page: OrdersPage },
  {
    path: '/payments',
    query: '?status=refund_due',
    label: 'Payments and refunds',
    icon: IconCreditCardRefund,
    needs: 'viewer',
    page: PaymentsPage,
  },
  { path: '/bans', label: 'Banned buyers', icon: IconBan, needs: 'viewer', page: BansPage },
  { path: '/regions', label: 'Regions', icon: IconMap2, needs: 'viewer', page: RegionsPage },
  { path: '/webhooks', label: 'Webhooks', icon: IconWebhook, needs: 'owner', page: WebhooksPage },
  { path: '/keys', label: 'Access keys', icon: IconKey, needs: 'owner', page: KeysPage },
  { path: '/activity', label: 'Activity log', icon: IconHistory, needs: 'viewer', page: ActivityPage },
];

export function Pages() {
  return (
    <Switch>
      {SECTIONS.map(({ path, page: Page }) => (
        <Route key={path} path={path}>
          <Page />
        </Route>
      ))}
      {/* Not under /sales, where "new" could be a sale's id. */}
      <Route path="/new-sale">
        <NewSalePage />
      </Route>
      <Route path="/sales/:id/edit">{({ id }) => <EditSalePage saleId={id} />}</Route>
      <Route path="/sales/:id/copy">{({ id }) => <CopySalePage saleId={id} />}</Route>
      <Route path="/sales/:id/:tab?">{({ id, tab }) => <SalePage key={id} saleId={id} tab={tab} />}</Route>
      <Route path="/orders/:id">{({ id }) => <OrderPage orderId={id} />}</Route>
      <Route path="/webhooks/:id">{({ id }) => <DeliveriesPage webhookId={id} />}</Route>
      <Route path="/">
        <Redirect to="/sales" replace />
      </Route>
      <Route>
        <Empty icon={IconError404} title={t('There is no such page')} />
      </Route>
    </Switch>
  );
}
