import fc from 'fast-check';
import { CHINESE } from '../../web/shared/chinese.js';
import { toMajor, toMinor } from '../../web/shared/money.js';
import { reworded } from '../../web/shared/service-messages.js';

describe('amounts in major units', () => {
  it.each([
    ['19.90', 'CNY', 1990],
    ['19.9', 'CNY', 1990],
    ['１９．９０', 'CNY', 1990],
    ['1.15', 'USD', 115],
    ['500.00', 'JPY', 500],
    ['1.005', 'KWD', 1005],
    ['0', 'EUR', 0],
  ])('reads %s %s as %d', (major, currency, minor) => {
    expect(toMinor(major, currency)).toBe(minor);
  });

  it.each(['', '19.999', '1,299', '-1', '1e3', '99999999999999999'])('refuses "%s" yuan', (major) => {
    expect(toMinor(major, 'CNY')).toBeUndefined();
  });

  it('reads back every amount that it writes', () => {
    const readsBack = (minor: number, currency: string) => toMinor(toMajor(minor, currency), currency) === minor;
    fc.assert(fc.property(fc.maxSafeNat(), fc.constantFrom('CNY', 'JPY', 'KWD'), readsBack), { seed: 1 });
    expect(toMajor(-5, 'CNY')).toBe('-0.05');
  });
});

it('fills the same blanks in both languages', () => {
  const blanksOf = (text: string) => String(text.match(/\{\w+\}/g)?.sort());
  expect(Object.entries(CHINESE).filter(([english, chinese]) => blanksOf(english) !== blanksOf(chinese))).toEqual([]);
});

it("keeps the values of the service's message, and leaves an unknown one as it is", () => {
  expect(reworded('must not be below the limit of item $& {sku}', 'zh')).toBe('不能低于商品 $& {sku} 的限购数');
  expect(reworded('There is no such saleX', 'zh')).toBe('There is no such saleX');
});
