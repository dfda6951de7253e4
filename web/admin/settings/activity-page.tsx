import { Badge } from '@mantine/core';
import { IconHistory } from '@tabler/icons-react';
import { formatCount, formatMoney, formatTime } from '../../shared/format.js';
import { nameOf, t, type Text } from '../../shared/text.js';
import { FIELDS, REASONS, valueName } from '../api/names.js';
import { path, withQuery } from '../api/requests.js';
import { callerName, ROLE_NAMES } from '../api/session.js';
import type { Activity } from '../api/types.js';
import { OrderLink } from '../orders/order-columns.js';
import { visibleId } from '../parts/buyer-id.js';
import { FilterBar, useFilters } from '../parts/filters.js';
import { Page, Panel, TextLink, TwoLines } from '../parts/layout.js';
import { EmptyOfSale } from '../parts/states.js';
import { PagedTable, timeColumn } from '../parts/tables.js';

/** By operation id. */
const ACTIONS: Record<string, Text> = {
  createSale: 'Create sale',
  updateSale: 'Edit sale',
  deleteSale: 'Delete sale',
  pauseSale: 'Pause',
  resumeSale: 'Resume',
  endSale: 'End sale',
  rehearseSale: 'Rehearse this sale',
  sendCrowd: 'Send a crowd',
  putItem: 'Edit item',
  deleteItem: 'Delete item',
  importItems: 'Import items',
  addInvitations: 'Add invitations',
  importInvitations: 'Import invitations',
  deleteInvitation: 'Delete invitation',
  adjustStock: 'Adjust stock',
  announce: 'Send an announcement',
  buyForBuyer: 'Order for a buyer',
  buyCartForBuyer: 'Cart for a buyer',
  updateOrder: 'Edit order',
  startCheckout: 'Start checkout',
  cancelAnyOrder: 'Cancel order',
  cancelUnpaid: 'Cancel unpaid orders',
  recordPayment: 'Record payment',
  recordRefund: 'Record refund',
  applyPayment: 'Apply payment',
  recordDispute: 'Record dispute',
  removeEntry: 'Remove entry',
  banBuyer: 'Ban buyer',
  liftBan: 'Lift ban',
  eraseBuyer: 'Erase buyer',
  putRegion: 'Add or replace region',
  deleteRegion: 'Delete region',
  createKey: 'Create key',
  revokeKey: 'Revoke key',
  createWebhook: 'Add webhook',
  retryDelivery: 'Send again',
  retryWebhook: 'Send undelivered again',
  deleteWebhook: 'Delete webhook',
};

function valueText(name: string, value: unknown, currency: unknown): string {
  if (typeof value === 'string') return name.endsWith('At') ? formatTime(value) : valueName(name, value);
  if (typeof value === 'boolean') return value ? t('Yes') : t('No');
  if (typeof value === 'number') {
    const isMoney =
      ['amount', 'adjustment', 'refundedAmount', 'previousRefundedAmount'].includes(name) &&
      typeof currency === 'string';
    return isMoney ? formatMoney(value, currency) : formatCount(value);
  }
  if (Array.isArray(value)) return value.map((each) => valueName(name, String(each))).join(', ') || '–';
  // Of a long list the log keeps only the length.
  return value ? formatCount((value as { count: number }).count) : '–';
}

function Action({ entry: { action, count, status } }: { entry: Activity }) {
  return (
    <>
      {nameOf(action, ACTIONS)} {count > 1 && `× ${formatCount(count)}`}
      {status >= 500 && <Badge color="orange">{t('Outcome unknown')}</Badge>}
    </>
  );
}

/** The order, item, buyer or the like that the entry is about, and its values. */
function Details({ entry }: { entry: Activity }) {
  const [, kind, id] =
    /\/(orders|payments|items|entries|bans|regions|webhooks)\/(?!import$)([^/]+)/.exec(entry.path) ?? [];
  const { orderId = kind === 'orders' ? id : undefined, ...details } = entry.details;
  const amount = entry.action === 'recordDispute' ? 'Amount disputed' : 'Amount paid';
  const names: typeof FIELDS = kind === 'payments' ? { ...FIELDS, amount } : FIELDS;
  // A region's fields are those of its GeoJSON, which tell an operator nothing.
  const fields = Object.entries(kind === 'regions' ? {} : details).map(([name, value]) =>
    entry.action === 'recordPayment' && name === 'reason'
      ? `${t('Refund due')}: ${nameOf(String(value), REASONS)}`
      : `${nameOf(name, names)}: ${valueText(name, value, details.currency)}`,
  );
  return (
    <TwoLines below={fields.join(' · ')}>
      {typeof orderId === 'string' ? <OrderLink id={orderId} /> : id && visibleId(decodeURIComponent(id))}
    </TwoLines>
  );
}

export function ActivityPage() {
  const { saleId, action, requestId } = useFilters();
  const actions = Object.entries(ACTIONS).map(([value, name]) => ({ value, label: t(name) }));
  return (
    <Page title={t('Activity log')} about={t('Who changed what, newest first.')}>
      <Panel flush>
        <FilterBar
          filters={[
            { name: 'action', label: t('Action'), options: actions },
            { name: 'saleId', label: t('Sale ID') },
            { name: 'requestId', label: t('Request ID') },
          ]}
        />
        <PagedTable<Activity>
          url={withQuery('/activity', { saleId: saleId?.trim(), action, requestId: requestId?.trim() })}
          keyOf={({ id }) => id}
          columns={[
            timeColumn(t('Time'), (entry) => entry.createdAt),
            {
              title: t('Who'),
              cell: (entry) => <TwoLines below={nameOf(entry.role, ROLE_NAMES)}>{callerName(entry)}</TwoLines>,
            },
            {
              title: t('Action'),
              cell: (entry) => (
                <TwoLines
                  below={entry.saleId && <TextLink href={path`/sales/${entry.saleId}`}>{entry.saleId}</TextLink>}
                >
                  <Action entry={entry} />
                </TwoLines>
              ),
            },
            { title: t('Details'), wraps: true, cell: (entry) => <Details entry={entry} /> },
          ]}
          empty={<EmptyOfSale saleId={saleId?.trim()} icon={IconHistory} title={t('No changes found')} />}
        />
      </Panel>
    </Page>
  );
}
