import { isCurrency } from './currencies.js';

it.each(['CNY', 'XCG', 'XAD', 'ZWG', 'SLE', 'VED', 'ANG', 'SLL', 'ZWL'])('takes %s for a currency', (code) => {
  expect(isCurrency(code)).toBe(true);
});

it.each(['cny', 'RMB', 'CNY ', '', 156])('takes %j for none', (code) => {
  expect(isCurrency(code)).toBe(false);
});
