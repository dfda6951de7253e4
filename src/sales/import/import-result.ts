import type { FieldError } from '../../http/problems/problem.js';
import { choice, integer, listOf, money, named, nullable, object, text, time } from '../../http/schemas.js';
import { isoTime } from '../../runtime/iso-time.js';
import { type Item, itemsBySku, poolOf } from '../sale-state.js';
import { FIELDS, type ImportField } from './columns.js';
import type { FileItems } from './item-rows.js';

type Value = string | number | null;

const ONLY_IF_IN_FILE: ImportField[] = ['group', 'variant', 'stockOf', 'startsAt', 'endsAt'];

export interface ImportResult extends Pick<FileItems, 'columns' | 'ignoredColumns' | 'charset'> {
  items: Partial<Record<ImportField, Value>>[];
  added: string[];
  changes: { sku: string; field: ImportField; old: Value; new: Value }[];
  notes: FieldError[];
}

const VALUE = { anyOf: [nullable(text), integer] };
const ITEM = {
  sku: text,
  title: text,
  price: money,
  stock: integer,
  limitPerBuyer: nullable(integer),
  group: nullable(text),
  variant: nullable(text),
  stockOf: nullable(text),
  startsAt: nullable(time),
  endsAt: nullable(time),
};

export const RESULT_SCHEMA = named(
  'ImportResult',
  object({
    items: {
      ...listOf(object(ITEM, ONLY_IF_IN_FILE)),
      description: "One for each row. Where a cell is empty, the item's present value or the default.",
    },
    added: { ...listOf(text), description: 'The SKUs that are new to the sale.' },
    changes: {
      ...listOf(object({ sku: text, field: choice(FIELDS), old: VALUE, new: VALUE })),
      description: 'Each field that changes in an item that the sale has already.',
    },
    columns: {
      ...listOf(object({ field: choice(FIELDS), heading: text })),
      description: 'The heading under which each field was read.',
    },
    ignoredColumns: { ...listOf(text), description: 'The other headings.' },
    charset: { ...nullable(text), description: 'The encoding in which a CSV was read. Null for a workbook.' },
    notes: {
      ...listOf(
        object({ field: text, message: text, code: text, params: { type: 'object', additionalProperties: true } }, [
          'params',
        ]),
      ),
      description: 'What the import decided, such as to round a price as the sheet shows it. The first 100.',
    },
  }),
);

/** `changed` are the file's items as they will be, and `present` all of the sale's as they are. */
export function importResult(file: FileItems, present: Item[], changed: Item[]): ImportResult {
  const { columns, ignoredColumns, charset, notes } = file;
  const before = itemsBySku(present);
  const after = itemsBySku([...present, ...changed]);
  const shown = FIELDS.filter((name) => !ONLY_IF_IN_FILE.includes(name) || columns.some(({ field }) => field === name));
  const items = changed.map((item) => {
    const values = valuesOf(item, after);
    return Object.fromEntries(shown.map((field) => [field, values[field]]));
  });
  const changes = changed.flatMap((item) => {
    const { sku } = item;
    if (!before.has(sku)) return [];
    const [old, next] = [valuesOf(before.get(sku)!, before), valuesOf(item, after)];
    return FIELDS.filter((field) => old[field] !== next[field]).map((field) => ({
      sku,
      field,
      old: old[field],
      new: next[field],
    }));
  });
  const added = changed.map(({ sku }) => sku).filter((sku) => !before.has(sku));
  return { items, added, changes, columns, ignoredColumns, charset, notes };
}

function valuesOf(item: Item, bySku: Map<string, Item>): Record<ImportField, Value> {
  const { sku, title, price, limitPerBuyer, group, stockOf, slotStartsAt, slotEndsAt } = item;
  return {
    sku,
    title,
    price,
    stock: poolOf(item, bySku).total,
    limitPerBuyer,
    group,
    variant: item.metadata.variant ?? null,
    stockOf,
    startsAt: slotStartsAt === null ? null : isoTime(slotStartsAt),
    endsAt: slotEndsAt === null ? null : isoTime(slotEndsAt),
  };
}
