import { escapeText, quoted } from '../../database/escape.js';

/** How a field is written in a record. Null is the empty text, and no value holds a tab or a newline. */
export interface Codec<T> {
  decode(text: string): T;
  encode(value: T): string;
  /** The empty text is a value, and the column takes NULL. */
  mayBeEmpty?: true;
  isAdded?: true;
}

export const text: Codec<string> = { decode: (field) => field, encode: (value) => value };
export const integer: Codec<number> = { decode: Number, encode: String };
export const boolean: Codec<boolean> = { decode: (field) => field === '1', encode: (value) => (value ? '1' : '0') };
/** A boolean that is rarely true, and so takes no room when it is false. */
export const flag: Codec<boolean> = {
  decode: (field) => field === '1',
  encode: (value) => (value ? '1' : ''),
  mayBeEmpty: true,
};

export function word<T extends string>(): Codec<T> {
  return text as Codec<string> as Codec<T>;
}

/** A word whose default takes no room. */
export function wordOr<T extends string>(fallback: T): Codec<T> {
  return {
    decode: (field) => (field === '' ? fallback : (field as T)),
    encode: (value) => (value === fallback ? '' : value),
    mayBeEmpty: true,
  };
}

export function json<T>(): Codec<T> {
  return { decode: (field) => JSON.parse(field) as T, encode: (value) => JSON.stringify(value) };
}

export const metadata: Codec<Record<string, string>> = {
  decode: (field) => (field === '' ? {} : (JSON.parse(field) as Record<string, string>)),
  encode: (value) => (Object.keys(value).length === 0 ? '' : JSON.stringify(value)),
  mayBeEmpty: true,
};

export const integerOrZero: Codec<number> = {
  decode: Number,
  encode: (value) => (value === 0 ? '' : String(value)),
  mayBeEmpty: true,
};

export function list<T>(): Codec<T[]> {
  return {
    decode: (field) => (field === '' ? [] : (JSON.parse(field) as T[])),
    encode: (value) => (value.length === 0 ? '' : JSON.stringify(value)),
    mayBeEmpty: true,
  };
}

export function orNull<T>(codec: Codec<T>): Codec<T | null> {
  return {
    decode: (field) => (field === '' ? null : codec.decode(field)),
    encode: (value) => (value === null ? '' : codec.encode(value)),
    mayBeEmpty: true,
  };
}

/** A field that stored records may lack. While it is empty it is left off the end, so they read and compare as they are. */
export function added<T>(codec: Codec<T>): Codec<T> {
  if (!codec.mayBeEmpty) throw new Error('an added field must read well when it is empty');
  return { ...codec, isAdded: true };
}

/** What tells a record from the others of its sale: its first field, as a number or as bytes, or nothing. */
type KeyType = 'id' | 'text' | 'none';

/**
 * One kind of record, as tab-separated fields. The same text is the value in Redis, the change in the outbox
 * and the row read from MySQL, so scripts move users' text without decoding it, and an audit compares bytes.
 */
export class RecordKind<T extends object = object> {
  readonly fields: string[];
  readonly columns: string[];
  /** How many fields every record has. */
  readonly width: number;
  private readonly codecs: Codec<unknown>[];
  /** An object that gains this many fields one by one becomes a slow dictionary, and a copy of this one does not. */
  private readonly blank: Record<string, unknown>;

  constructor(
    readonly name: string,
    readonly table: string,
    readonly keyType: KeyType,
    codecs: { [Field in keyof T]: Codec<T[Field]> },
  ) {
    this.fields = Object.keys(codecs);
    this.codecs = Object.values(codecs);
    this.blank = Object.fromEntries(this.fields.map((field) => [field, null]));
    this.width = this.codecs.findLastIndex(({ isAdded }) => !isAdded) + 1;
    if (this.codecs.slice(0, this.width).some(({ isAdded }) => isAdded)) {
      throw new Error(`a field added to the ${name} must go last`);
    }
    this.columns = this.fields.map(
      (field) => `\`${field.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`)}\``,
    );
  }

  get keyColumn(): string {
    return this.keyType === 'none' ? 'sale_id' : this.columns[0]!;
  }

  keyOf(record: string): string {
    return this.keyType === 'none' ? '' : record.slice(0, record.indexOf('\t'));
  }

  decode(record: string): T {
    const values = record.split('\t');
    const decoded = { ...this.blank };
    this.fields.forEach((field, at) => (decoded[field] = this.codecs[at]!.decode(values[at] ?? '')));
    return decoded as T;
  }

  encode(record: T): string {
    const values = this.fields.map((field, at) => this.codecs[at]!.encode(record[field as keyof T]));
    while (values.length > this.width && values.at(-1) === '') values.pop();
    return values.join('\t');
  }

  /** The SQL expression that reads a row as its record. */
  recordSql(alias = this.table): string {
    const values = this.columns.map((column) => `IFNULL(CAST(${alias}.${column} AS BINARY), '')`);
    const first = `CONCAT_WS('\\t', ${values.slice(0, this.width).join(', ')})`;
    if (values.length === this.width) return first;
    return `CONCAT(${first}, TRIM(TRAILING '\\t' FROM CONCAT_WS('\\t', '', ${values.slice(this.width).join(', ')})))`;
  }

  /** What follows SET in an UPDATE that gives a row these fields of the record. */
  setSql(record: string, fields: string[]): string {
    const values = record.split('\t');
    const places = fields.map((field) => this.fields.indexOf(field));
    return places.map((at) => `${this.columns[at]}=${values[at] ? quoted(values[at]) : 'NULL'}`).join();
  }

  /** Inserts or replaces whole rows. Every value goes as a quoted literal, which MySQL turns into the column's type. */
  upsertSql(saleId: string | null, records: string[]): string {
    const rows = records.map((record) => escapeText(record).split('\t'));
    // MySQL pays for each value that it parses, and new orders leave many of their columns empty.
    // A required one always goes, or the server may make up its value. So does a value too many, to be rejected.
    const width = Math.max(this.columns.length, ...rows.map(({ length }) => length));
    const filled = [...Array(width).keys()].filter((at) => !this.codecs[at]?.mayBeEmpty || rows.some((row) => row[at]));
    const start = `(${saleId === null ? 'NULL' : quoted(saleId)}`;
    const tuples = rows.map((row) => {
      let tuple = start;
      for (const at of filled) tuple += row[at] ? `,'${row[at]}'` : ',NULL';
      return `${tuple})`;
    });
    const columns = this.columns.filter((_, at) => filled.includes(at));
    const updates = this.columns.slice(this.keyType === 'none' ? 0 : 1).map((column) => `${column}=VALUES(${column})`);
    return `INSERT INTO ${this.table} (sale_id,${columns.join()}) VALUES ${tuples.join()} ON DUPLICATE KEY UPDATE ${updates.join()}`;
  }
}

export type RecordOf<Kind> = Kind extends RecordKind<infer T> ? T : never;

/** A field other than the last, without the cost of splitting the record. */
export function numberAt(record: string, field: number): number {
  let at = 0;
  for (let skipped = 0; skipped < field; skipped++) at = record.indexOf('\t', at) + 1;
  return Number(record.slice(at, record.indexOf('\t', at)));
}
