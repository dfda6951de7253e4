import {
  type Icon,
  IconBan,
  IconBolt,
  IconCreditCardRefund,
  IconError404,
  IconHistory,
  IconKey,
  IconLock,
  IconMap2,
  IconReceipt,
  IconWebhook,
} from '@tabler/icons-react';
import type { ComponentType, ReactNode } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { t, type Text } from '../../shared/text.js';
import { type Role, useMay } from '../api/session.js';
import { OrderPage } from '../orders/order-page.js';
import { OrdersPage } from '../orders/orders-page.js';
import { PaymentsPage } from '../orders/payments-page.js';
import { Empty } from '../parts/states.js';
import { SalePage } from '../sale/sale-page.js';
import { CopySalePage, EditSalePage, NewSalePage } from '../sales/sale-form-pages.js';
import { SalesPage } from '../sales/sales-page.js';
import { ActivityPage } from '../settings/activity-page.js';
import { BansPage } from '../settings/bans-page.js';
import { DeliveriesPage } from '../settings/deliveries-page.js';
import { KeysPage } from '../settings/keys-page.js';
import { RegionsPage } from '../settings/regions-page.js';
import { WebhooksPage } from '../settings/webhooks-page.js';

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

/** Says so at the start, and not once a form is filled in. */
function Only({ needs, children }: { needs: Role; children: ReactNode }) {
  return useMay(needs) ? children : <Empty icon={IconLock} title={t('Your role does not allow this')} />;
}

export function Pages() {
  return (
    <Switch>
      {SECTIONS.map(({ path, needs, page: Page }) => (
        <Route key={path} path={path}>
          <Only needs={needs}>
            <Page />
          </Only>
        </Route>
      ))}
      {/* Not under /sales, where "new" could be a sale's id. */}
      <Route path="/new-sale">
        <Only needs="operator">
          <NewSalePage />
        </Only>
      </Route>
      <Route path="/sales/:id/edit">
        {({ id }) => (
          <Only needs="operator">
            <EditSalePage saleId={id} />
          </Only>
        )}
      </Route>
      <Route path="/sales/:id/copy">
        {({ id }) => (
          <Only needs="operator">
            <CopySalePage saleId={id} />
          </Only>
        )}
      </Route>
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
