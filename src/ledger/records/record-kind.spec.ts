import { added, integer, orNull, RecordKind, text } from './record-kind.js';
import { RECORD_KINDS } from './records.js';

describe('a record with added fields', () => {
  const kind = new RecordKind('thing', 'things', 'text', {
    name: text,
    note: orNull(text),
    second: added(orNull(integer)),
    third: added(orNull(integer)),
  });

  it.each([
    [{ second: null, third: null }, 'a\t'],
    [{ second: 0, third: null }, 'a\t\t0'],
    [{ second: null, third: 7 }, 'a\t\t\t7'],
  ])('with %j is as short as it can be', (fields, record) => {
    const thing = { name: 'a', note: null, ...fields };

    expect(kind.encode(thing)).toBe(record);
    expect(kind.decode(record)).toEqual(thing);
  });

  it('is refused if the field could not be missing, or does not go last', () => {
    expect(() => added(integer)).toThrow('empty');
    expect(() => new RecordKind('thing', 'things', 'text', { a: added(orNull(text)), b: text })).toThrow('go last');
  });
});

it('requires no field that a stored record lacks', () => {
  const widths = Object.fromEntries(RECORD_KINDS.map(({ name, width }) => [name, width]));

  expect(widths).toEqual({ sale: 18, item: 4, stock: 11, order: 20, payment: 13, adjustment: 6, entry: 10, person: 3 });
});
