import { FORMAT } from '../../database/format.js';
import { integer, orNull, RecordKind, since, text } from './record-kind.js';
import { RECORD_KINDS } from './records.js';

describe('a record with added fields', () => {
  const kind = new RecordKind('thing', 'things', 'text', {
    name: text,
    note: orNull(text),
    second: since(2, orNull(integer)),
    third: since(3, orNull(integer)),
  });

  it.each([
    [{ second: null, third: null }, 'a\t', 1],
    [{ second: 0, third: null }, 'a\t\t0', 2],
    [{ second: null, third: 7 }, 'a\t\t\t7', 3],
  ])('with %j is as short as it can be, and says which format it needs', (added, record, format) => {
    const thing = { name: 'a', note: null, ...added };

    expect(kind.encode(thing)).toBe(record);
    expect(kind.decode(record)).toEqual(thing);
    expect(kind.formatOf(record)).toBe(format);
  });

  it('is refused if the field could not be missing, or does not go last', () => {
    expect(() => since(2, integer)).toThrow('empty');
    expect(() => new RecordKind('thing', 'things', 'text', { a: since(2, orNull(text)), b: text })).toThrow('go last');
  });
});

it('keeps the fields of the first format, and needs no format that this release lacks', () => {
  const widths = Object.fromEntries(RECORD_KINDS.map(({ name, width }) => [name, width]));

  expect(widths).toEqual({ sale: 18, item: 4, stock: 11, order: 20, payment: 13, adjustment: 6, entry: 10 });
  expect(Math.max(...RECORD_KINDS.flatMap(({ formats }) => formats))).toBe(FORMAT);
});
