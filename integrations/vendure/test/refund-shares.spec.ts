import { refundShares } from '../src/reports/refund-shares.js';

// An order of 31.00: two won lines, an ordinary one of 6.00, and 5.00 for shipping.
const shoes = { id: 'shoes', quantity: 2, chargedPrice: 500 };
const hat = { id: 'hat', quantity: 1, chargedPrice: 1000 };
const ordinary = { id: '', quantity: 1, chargedPrice: 600 };

it.each([
  ['nothing', [], [0, 0]],
  ['one of two units', [{ total: 500, lines: [{ ...shoes, quantity: 1 }] }], [0.5, 0]],
  ['a line with the shipping', [{ total: 1500, lines: [hat] }], [0, 1]],
  ['a line less a rounded cent', [{ total: 999, lines: [shoes] }], [1, 0]],
  ['half of a won and an ordinary line', [{ total: 800, lines: [hat, ordinary] }], [0, 0.5]],
  ['an ordinary line', [{ total: 600, lines: [ordinary] }], [0, 0]],
  ['as much as is not the sale’s', [{ total: 1100, lines: [] }], [0, 0]],
  ['more than that', [{ total: 1600, lines: [] }], [0.25, 0.25]],
  [
    'one won line, and then all that is not the sale’s',
    [
      { total: 1000, lines: [hat] },
      { total: 1100, lines: [] },
    ],
    [0, 1],
  ],
  ['everything, without naming lines', [{ total: 3100, lines: [] }], [1, 1]],
])('finds the won lines’ part of a refund of %s', (_, refunds, shares) => {
  const kept = refunds.reduce((left, { total }) => left - total, 3100);

  expect([...refundShares([shoes, hat], refunds, kept).values()]).toEqual(shares);
});
