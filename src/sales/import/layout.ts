import { quoted, type Remark, remark } from '../../files/faults.js';
import type { Cell, Row } from '../../files/sheet.js';
import { type FieldError, Problem } from '../../http/problems/problem.js';
import { MAX_TITLE_LENGTH } from '../sale.dto.js';
import {
  type Column,
  COLUMN_OF,
  COLUMNS,
  fieldAt,
  FIELDS,
  type Heading,
  headingOf,
  type ImportField,
  plainName,
} from './columns.js';

export interface Place extends Heading {
  at: number;
  text: string;
}

export interface UsedColumn {
  field: ImportField;
  heading: string;
}

/** Which cell of a row holds what. */
export class Layout {
  readonly notes: FieldError[] = [];
  /** Some heading means nothing to an import, so the file may have been made for another program. */
  readonly hasOtherColumns: boolean;
  /** For each column, the best heading first. */
  private readonly candidates = new Map<Column, Place[]>();
  private readonly used = new Set<Place>();

  constructor(readonly heading: Row) {
    const places = heading.cells.flatMap((cell, at) => {
      const meaning = headingOf(cell?.text);
      return meaning ? [{ ...meaning, at, text: cell!.text }] : [];
    });
    this.hasOtherColumns = heading.cells.filter((cell) => cell?.text).length > places.length;
    for (const column of COLUMNS) {
      const ranked = places.filter((place) => place.column === column).sort((a, b) => a.rank - b.rank);
      const [best, next] = ranked;
      if (!best) continue;
      this.candidates.set(column, ranked);
      this.used.add(best);
      if (!next) continue;
      const [first, second] = [quoted(best.text), quoted(next.text)];
      if (best.rank === next.rank) {
        const message = `is there twice, as ${first} and ${second}. Rename or remove one`;
        throw Problem.invalidField(fieldAt(heading.number, column), message, 'column_twice', { first, second });
      }
      this.note(column, remark('column_chosen', `is read from ${first}, and not from ${second}`, { first, second }));
    }
  }

  placeOf(column: Column): Place | undefined {
    return this.candidates.get(column)?.[0];
  }

  cellAt(row: Row, column: Column): Cell | undefined {
    return row.cells[this.placeOf(column)?.at ?? -1];
  }

  /** The place of a heading that is no column of an item, or -1. */
  find(name: RegExp): number {
    return this.heading.cells.findIndex((cell) => name.test(plainName(cell?.text ?? '')));
  }

  /** The shop's ordinary price, in a file that also has the sale's. */
  ordinaryPrice(): Place | undefined {
    return this.candidates.get('price')?.[1];
  }

  use(place: Place): void {
    this.used.add(place);
  }

  ignore(column: Column, why: Remark): void {
    this.used.delete(this.placeOf(column)!);
    this.candidates.delete(column);
    this.note(column, why);
  }

  note(column: Column, note: Remark): void {
    this.notes.push({ field: fieldAt(this.heading.number, column), ...note });
  }

  usedColumns(): UsedColumn[] {
    return [...this.used].map(({ column, text }) => ({
      field: FIELDS.find((field) => COLUMN_OF[field] === column)!,
      heading: text.toWellFormed(),
    }));
  }

  ignoredColumns(): string[] {
    const used = [...this.used].map(({ at }) => at);
    return this.heading.cells.flatMap((cell, at) =>
      cell?.text && !used.includes(at) ? [cell.text.slice(0, MAX_TITLE_LENGTH).toWellFormed()] : [],
    );
  }
}
