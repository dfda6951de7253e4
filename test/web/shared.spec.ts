import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { PROBLEMS } from '../../src/http/problems/problem.js';
import { CHINESE } from '../../web/shared/chinese.js';
import { fieldErrorIn } from '../../web/shared/field-errors.js';
import { toMajor, toMinor } from '../../web/shared/money.js';
import { detailIn, DETAILS } from '../../web/shared/service-messages.js';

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

it('translates a refusal by its code, whatever its wording, and leaves an unknown code as it is', () => {
  const problem = { code: 'already_exists', detail: 'Reworded.', detailParams: { id: '$& {id}' } };
  expect(detailIn('zh', { ...problem, detailCode: 'sale_id_taken' })).toBe('已有编号为 $& {id} 的活动。');
  expect(detailIn('zh', { ...problem, detailCode: 'from_the_future' })).toBe('Reworded.');
  expect(detailIn('zh', { code: 'unavailable', detail: 'Reworded.' })).toBe('请稍后重试。');
});

it("has Chinese for each of the service's detail codes, and no wording that the service cannot fill", () => {
  const source = readdirSync('src', { recursive: true, encoding: 'utf8' })
    .filter((file) => /(?<!\.spec)\.ts$/.test(file))
    .map((file) => readFileSync(`src/${file}`, 'utf8'))
    .join('');
  const paramsByCode = new Map<string, string>();
  for (const [, call] of source.matchAll(/\.coded\(([^)]*)/g)) {
    for (const [, code] of call!.matchAll(/(?<!== )'([a-z]\w+)'/g)) paramsByCode.set(code!, call!.split('{')[1] ?? '');
  }
  const isSent = (code: string) =>
    paramsByCode.has(code) || code in PROBLEMS || source.includes(`notFound('${code.replace(/^no_/, '')}')`);

  expect([...paramsByCode.keys()].filter((code) => !DETAILS[code])).toEqual([]);
  expect(Object.keys(DETAILS).filter((code) => !isSent(code))).toEqual([]);
  for (const [code, wording] of Object.entries(DETAILS)) {
    for (const [, name] of wording.join().matchAll(/\{(\w+)\}/g)) {
      expect(`${code}: ${paramsByCode.get(code)}`).toMatch(new RegExp(`[:,]\\s+${name}\\b\\s*[:,}]`));
    }
  }
});

it('translates a field error by its code, whatever its wording, and leaves an unknown code as it is', () => {
  const error = { field: 'limitPerBuyer', message: 'reworded', params: { sku: '$& {sku}' } };
  expect(fieldErrorIn('zh', { ...error, code: 'below_item_limit' })).toBe('不能低于商品 $& {sku} 的限购数');
  expect(fieldErrorIn('zh', { ...error, code: 'from_the_future' })).toBe('reworded');
});
