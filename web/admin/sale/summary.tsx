import { Group } from '@mantine/core';
import { formatCount, formatDuration, formatTime } from '../../shared/format.js';
import { nameOf, t } from '../../shared/text.js';
import { path, useRead } from '../api/requests.js';
import type { Item, Sale, SaleSummary } from '../api/types.js';
import { IN_ROW } from '../parts/actions.js';
import { visibleId } from '../parts/buyer-id.js';
import { Figure, Panel, TwoLines } from '../parts/layout.js';
import { Loaded } from '../parts/states.js';
import { ListTable } from '../parts/tables.js';
import { BuyerBan } from '../settings/bans-page.js';
import { REFUSAL_NAMES } from './refusals.js';

const SUMMARY_EVERY_MS = 15_000;
// Fewer are an impatient person's, who should not stand beside a button that bans them.
const MANY_TRIES = 10;

function soldOutCell(sale: Sale, item: Item, soldOutAt: string | null) {
  if (!soldOutAt) return '–';
  const tookMs = Math.max(0, Date.parse(soldOutAt) - Date.parse(item.startsAt ?? sale.startsAt));
  const seconds = tookMs < 10_000 ? Math.round(tookMs / 100) / 10 : Math.round(tookMs / 1000);
  return <TwoLines below={formatTime(soldOutAt)}>{formatDuration(seconds, 'short')}</TwoLines>;
}

function Demand({ sale, items }: { sale: Sale; items: SaleSummary['items'] }) {
  const bySku = new Map(sale.items.map((item) => [item.sku, item]));
  const rows = items
    .filter(({ sku }) => bySku.has(sku))
    .map((demand) => ({ ...demand, item: bySku.get(demand.sku)! }))
    .sort((left, right) => right.wantedBy - left.wantedBy);
  return (
    <Panel title={t('Demand for each item')} flush>
      <ListTable
        rows={rows}
        keyOf={({ sku }) => sku}
        columns={[
          { title: t('Item'), wraps: true, cell: ({ item }) => <TwoLines below={item.sku}>{item.title}</TwoLines> },
          { title: t('Wanted by'), isNumber: true, cell: ({ wantedBy }) => formatCount(wantedBy) },
          { title: t('Stock'), isNumber: true, cell: ({ item }) => formatCount(item.stock) },
          {
            title: t('Buyers for each unit'),
            isNumber: true,
            cell: ({ wantedBy, item: { stock } }) =>
              stock > 0 ? formatCount(Math.round((10 * wantedBy) / stock) / 10) : '–',
          },
          { title: t('Time to sell out'), cell: ({ item, soldOutAt }) => soldOutCell(sale, item, soldOutAt) },
        ]}
      />
    </Panel>
  );
}

function Refusals({ refusals }: Pick<SaleSummary, 'refusals'>) {
  return (
    <Panel title={t('Why buyers were refused')} about={t('One buyer can be refused for several reasons.')} flush>
      <ListTable
        rows={refusals}
        keyOf={({ code }) => code}
        columns={[
          { title: t('Reason'), wraps: true, cell: ({ code }) => nameOf(code, REFUSAL_NAMES) },
          { title: t('Buyers'), isNumber: true, cell: ({ buyers }) => formatCount(buyers) },
          { title: t('Tries'), isNumber: true, cell: ({ requests }) => formatCount(requests) },
        ]}
      />
    </Panel>
  );
}

function Busiest({ busiest }: Pick<SaleSummary, 'busiest'>) {
  return (
    <Panel title={t('Who asked most often')} about={t('Hundreds of tries suggest a script.')} flush>
      <ListTable
        rows={busiest}
        keyOf={({ buyerId }) => buyerId}
        columns={[
          { title: t('Buyer'), wraps: true, cell: ({ buyerId }) => visibleId(buyerId) },
          { title: t('Tries'), isNumber: true, cell: ({ requests }) => formatCount(requests) },
          { cell: ({ buyerId }) => <BuyerBan buyerId={buyerId} {...IN_ROW} /> },
        ]}
      />
    </Panel>
  );
}

export function Summary({ sale }: { sale: Sale }) {
  const isOver = sale.status === 'ended' || sale.status === 'closed';
  return (
    <Loaded query={useRead<SaleSummary>(path`/sales/${sale.id}/summary`, SUMMARY_EVERY_MS)}>
      {({ buyers, winners, turnedAway, lapsedWinners, refusals, items, busiest }) => {
        const askedOften = busiest.filter(({ requests }) => requests >= MANY_TRIES);
        return (
          <>
            <Group align="stretch">
              <Figure label={t('Buyers who came')} value={formatCount(buyers)} note={t('Estimated in a large crowd')} />
              <Figure label={t('Got an order')} value={formatCount(winners)} />
              {isOver ? (
                <Figure label={t('Turned away')} value={formatCount(turnedAway)} note={t('Got no order')} />
              ) : (
                <Figure
                  label={t('No order yet')}
                  value={formatCount(turnedAway)}
                  note={t('Refused, or still waiting')}
                />
              )}
              <Figure
                label={t('Walked away')}
                value={formatCount(lapsedWinners)}
                note={t('Let their orders expire, or cancelled them')}
              />
            </Group>
            <Demand sale={sale} items={items} />
            {refusals.length > 0 && <Refusals refusals={refusals} />}
            {askedOften.length > 0 && <Busiest busiest={askedOften} />}
          </>
        );
      }}
    </Loaded>
  );
}
