import { DefaultNamingStrategy, type ColumnOptions } from 'typeorm';

function bigintAs<Value>(read: (stored: string) => Value, write: (value: Value) => unknown) {
  return {
    type: 'bigint',
    transformer: {
      from: (stored: string | null) => (stored === null ? null : read(stored)),
      to: (value?: Value | null) => (value === null || value === undefined ? value : write(value)),
    },
  } satisfies ColumnOptions;
}

/** A BIGINT that is a string in code. It is sent as an integer, since MySQL may compare a string with it as a double. */
export const ID = bigintAs<string>(String, BigInt);

/** A BIGINT that stays below 2^53: a time in milliseconds, an amount or a counter. */
export const WHOLE_NUMBER = bigintAs<number>(Number, Number);

/** Text that is compared byte for byte. */
export function exactText(maxBytes: number): { type: 'varbinary'; length: number } {
  return { type: 'varbinary', length: maxBytes };
}

/** The property `createdAt` is the column `created_at`. */
export class SnakeCaseColumns extends DefaultNamingStrategy {
  override columnName(propertyName: string, customName?: string): string {
    return customName ?? propertyName.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  }
}
