import type { Column } from './columns.js';

/** The column of each field of an item that a file can set. */
export const COLUMN_OF = {
  sku: 'sku',
  title: 'title',
  price: 'price',
  stock: 'stock',
  limitPerBuyer: 'limit',
  group: 'group',
  stockOf: 'stock of',
  startsAt: 'starts at',
  endsAt: 'ends at',
} as const satisfies Record<string, Column>;

export type ImportField = keyof typeof COLUMN_OF;

export const FIELDS = Object.keys(COLUMN_OF) as ImportField[];

/** What reading a file needs to know of its sale. */
export interface ImportedSale {
  currency: string;
  startsAt: number;
  endsAt: number;
  groupIds: string[];
  skus: Set<string>;
}

export function fieldAt(rowNumber: number, column: Column | 'currency'): string {
  return `row ${rowNumber}, column ${column}`;
}
