import { Alert, Badge, Mark, Paper, Stack, Text } from '@mantine/core';
import type { FieldError } from '../../shared/field-errors.js';
import { formatCount, formatMoney, formatTime } from '../../shared/format.js';
import { fieldErrorText, t, type Text as Phrase } from '../../shared/text.js';
import { placeName } from '../api/names.js';
import { type Column, ListTable } from '../parts/tables.js';

const COLUMNS = {
  sku: 'SKU',
  title: 'Item name',
  price: 'Price',
  stock: 'Stock',
  limitPerBuyer: 'Limit',
  group: 'Group',
  variant: 'Variant',
  stockOf: 'Shares the stock of',
  startsAt: 'Slot starts',
  endsAt: 'Slot ends',
} satisfies Record<string, Phrase>;

type Field = keyof typeof COLUMNS;
type Value = string | number | null;
type ReadItem = Partial<Record<Field, Value>> & { sku: string };

export interface ImportReply {
  items: ReadItem[];
  columns: { field: Field; heading: string }[];
  ignoredColumns: string[];
  /** Null for a workbook. */
  charset: string | null;
  added: string[];
  changes: { sku: string; field: Field; old: Value; new: Value }[];
  notes: FieldError[];
  etag?: string;
}

export function importSummary({ items, added, changes }: ImportReply): string {
  const changed = new Set(changes.map(({ sku }) => sku)).size;
  return t('{added} new, {changed} changed, {same} unchanged', {
    added: added.length,
    changed,
    same: items.length - added.length - changed,
  });
}

function valueText(field: Field, value: Value | undefined, currency: string): string {
  if (value === null || value === undefined) return '–';
  if (typeof value === 'number') return field === 'price' ? formatMoney(value, currency) : formatCount(value);
  return field === 'startsAt' || field === 'endsAt' ? formatTime(value) : value;
}

function Rows({ reply, currency }: { reply: ImportReply; currency: string }) {
  const added = new Set(reply.added);
  const changes = Map.groupBy(reply.changes, ({ sku }) => sku);
  // Changed rows come first, since they overwrite something.
  const fateOf = ({ sku }: ReadItem): [rank: number, name: Phrase, color: string] =>
    changes.has(sku) ? [0, 'Changed', 'orange'] : added.has(sku) ? [1, 'New', 'green'] : [2, 'Unchanged', 'gray'];
  const columnOf = (field: Field): Column<ReadItem> => ({
    title: t(COLUMNS[field]),
    wraps: field === 'title',
    isNumber: field === 'price' || field === 'stock' || field === 'limitPerBuyer',
    cell: (item) => {
      const change = changes.get(item.sku)?.find((other) => other.field === field);
      if (!change) return valueText(field, item[field], currency);
      return <Mark>{`${valueText(field, change.old, currency)} → ${valueText(field, change.new, currency)}`}</Mark>;
    },
  });
  const fields = new Set([...reply.columns, ...reply.changes].map(({ field }) => field));
  return (
    <Paper>
      <ListTable
        rows={reply.items.toSorted((one, other) => fateOf(one)[0] - fateOf(other)[0])}
        keyOf={({ sku }) => sku}
        columns={[
          ...(Object.keys(COLUMNS) as Field[]).filter((field) => fields.has(field)).map(columnOf),
          { title: t('Change'), cell: (item) => <Badge color={fateOf(item)[2]}>{t(fateOf(item)[1])}</Badge> },
        ]}
      />
    </Paper>
  );
}

/** What the file would do, and all that the import decided in reading it. */
export function ImportPreview({ reply, currency }: { reply: ImportReply; currency: string }) {
  const { columns, ignoredColumns, notes } = reply;
  const sources = columns.map(({ field, heading }) => `${t(COLUMNS[field])} ← ${heading}`);
  return (
    <>
      <Text size="sm" c="dimmed">
        {t('Columns read: {names}', { names: sources.join(' · ') })}
      </Text>
      {ignoredColumns.length + notes.length > 0 && (
        <Alert color="yellow">
          <Stack gap={4} mah={160} style={{ overflowY: 'auto' }}>
            {ignoredColumns.length > 0 && (
              <span>{t('These columns are not imported: {names}', { names: ignoredColumns.join(', ') })}</span>
            )}
            {notes.map((note, index) => (
              <span key={index}>
                <b>{placeName(note.field)}</b>: {fieldErrorText(note)}
              </span>
            ))}
          </Stack>
        </Alert>
      )}
      <Text size="sm" fw={600} role="status">
        {importSummary(reply)}
      </Text>
      <Rows reply={reply} currency={currency} />
    </>
  );
}
