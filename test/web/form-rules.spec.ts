import fc from 'fast-check';
import { mergedFields, mergedRows } from '../../web/admin/parts/edits.js';
import { timesOf, withStart } from '../../web/admin/sales/sale-times.js';
import { instantIn, shownIn } from '../../web/shared/typed-time.js';

const BERLIN = 'Europe/Berlin';

describe('a typed time', () => {
  it.each(['2027-11-11 20:05', '2027/11/11T20:05:00', ' 2027.11.11  20:05 ', '２０２７年１１月１１日２０：０５'])(
    'is read from "%s"',
    (typed) => expect(instantIn('Asia/Shanghai', typed)).toBe('2027-11-11T12:05:00.000Z'),
  );

  it.each([
    '2027-11-11',
    '2027-11-11 20:0',
    '11/12/2027 20:00',
    '2027-02-30 20:00',
    '2027-11-11 8:00 pm',
    '2027-03-28 02:30',
  ])('is not guessed from "%s", which stays as it is', (typed) =>
    expect([instantIn(BERLIN, typed), shownIn(BERLIN, typed)]).toEqual([undefined, typed]),
  );
});

describe("a sale's times", () => {
  const at = (time: string) => instantIn(BERLIN, `2027-03-20 ${time}`)!;
  const sale = {
    startsAt: at('01:00'),
    placedFor: at('01:00'),
    endsAt: at('10:00'),
    items: [{ startsAt: at('02:30'), endsAt: '' }],
    access: [{ startsAt: at('01:10') }],
    room: { opensAt: at('00:30') },
  };
  const shownAfter = (...starts: string[]) =>
    timesOf(starts.reduce((moved, start) => withStart(moved, start, BERLIN), sale)).map((time) =>
      shownIn(BERLIN, time),
    );

  it('follow the start by the wall clock, whatever was typed on the way', () => {
    const onTheWay = fc.constantFrom('', '2027-03-2', '2027-03-28 01:00', '2027-10-31 01:00', '1027-1-1 0:00:07');
    const expected = ['2027-04-03 11:00', '2027-04-03 03:30', '', '2027-04-03 02:10', '2027-04-03 01:30'];
    fc.assert(
      fc.property(fc.array(onTheWay), (starts) => expect(shownAfter(...starts, '2027-04-03 02:00')).toEqual(expected)),
      { seed: 1, numRuns: 30 },
    );
  });

  it('are refused, and not moved further, where the clocks skip them', () => {
    const [slot] = withStart(sale, '2027-03-28 01:00', BERLIN).items;

    expect([slot!.startsAt, instantIn(BERLIN, slot!.startsAt)]).toEqual(['2027-03-28 02:30', undefined]);
  });
});

describe("a form after a colleague's edit", () => {
  it("has the operator's changes, and the colleague's other ones", () => {
    expect(mergedFields({ a: 0, b: 0, c: 0 }, { a: 1, b: 1, c: 0 }, { a: 0, b: 2, c: 2 })).toEqual({
      a: 1,
      b: 1,
      c: 2,
    });
  });

  it('has the rows that either added, and none that either removed', () => {
    expect(mergedRows([[...'abc'], [...'bcmx'], [...'actx']])).toEqual([...'cmxt']);
    expect(
      mergedRows(
        [
          ['a0', 'b0'],
          ['a1', 'b0'],
          ['a2', 'b2'],
        ],
        (row) => row[0]!,
      ),
    ).toEqual(['a1', 'b2']);
  });
});
