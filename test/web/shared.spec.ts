import fc from 'fast-check';
import { CHINESE } from '../../web/shared/chinese.js';
import { fieldErrorIn } from '../../web/shared/field-errors.js';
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
  expect(reworded('A sale with the id $& {id} exists.', 'zh')).toBe('已有编号为 $& {id} 的活动。');
  expect(reworded('There is no such saleX', 'zh')).toBe('There is no such saleX');
});

it('translates a field error by its code, whatever its wording, and leaves an unknown code as it is', () => {
  const error = { field: 'limitPerBuyer', message: 'reworded', params: { sku: '$& {sku}' } };
  expect(fieldErrorIn('zh', { ...error, code: 'below_item_limit' })).toBe('不能低于商品 $& {sku} 的限购数');
  expect(fieldErrorIn('zh', { ...error, code: 'from_the_future' })).toBe('reworded');
});
