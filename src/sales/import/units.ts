import { fault, quoted, type Reading, remark } from '../../files/faults.js';

export type Measure = 'money' | 'count';

const SIGNS: Record<string, string> = {
  CNY: '元 RMB 人民币 renminbi',
  JPY: '円 日币',
  TWD: '元 台币 台幣',
  HKD: '元 港币 港幣',
  USD: '美金',
  GBP: 'sterling',
};
const MONEY_WORDS =
  'dollar euro pound yen yuan won rupee rupiah franc peso ruble rouble krona krone kronor kroner lira baht ringgit ' +
  'dong dirham riyal dinar rand reais shekel zloty forint kr zł kč fr rs rm rp ft';
// Codes that are also words.
const ENGLISH = /^(?:[Aa]ll|[Tt]op|[Tt]ry)$/;

const SCALE =
  /[十百千万萬亿億%]|\b(?:[kmw]|mn|(?:hundred|thousand|million|lakh|crore)s?)\b|(?<![\d.,])000s?\b|(?:^|\bx|[×*]|\bin|\bper) ?1(?:0|,0)0*s?\b/i;
const OTHER_UNITS: Record<Measure, RegExp> = {
  money: /[分角厘]|(?<![a-z])(?:cents?|fen|jiao|pence|pennies|minor|points?)\b/i,
  count: /[箱打吨斤克]|\b(?:dozen|doz|case|carton|pallet|kg|ton|tonne|lb)s?\b/i,
};
const HARMLESS = /含税|必填|选填|单位|[件个台每]|\b(?:required|optional|pcs|pieces?|units?|each|per|in)\b|[^\p{L}]/giu;

const keyOf = (name: string): string => name.normalize('NFKC').toUpperCase();

const NAMES = ['en', 'zh', 'zh-Hant'].map((locale) => new Intl.DisplayNames(locale, { type: 'currency' }));

function namesOf(currency: string): string[] {
  return [currency, ...NAMES.map((names) => names.of(currency)!), ...(SIGNS[currency]?.split(' ') ?? [])];
}

function symbolsOf(currency: string): string[] {
  return (['symbol', 'narrowSymbol'] as const).flatMap((currencyDisplay) =>
    ['en', 'zh'].flatMap((locale) =>
      new Intl.NumberFormat(locale, { style: 'currency', currency, currencyDisplay })
        .formatToParts(1)
        .flatMap(({ type, value }) => (type === 'currency' ? [value] : [])),
    ),
  );
}

/** Matches the name or sign of any currency. The longest comes first, so that 美元 is not taken for 元. */
function anyCurrency(): RegExp {
  const names = [...Intl.supportedValuesOf('currency').flatMap(namesOf), ...MONEY_WORDS.split(' ')]
    .filter((name) => /^[\p{L} ]+$/u.test(name))
    .sort((a, b) => b.length - a.length);
  const isLatin = (name: string): boolean => /^[a-z]/i.test(name);
  const [latin, others] = [names.filter(isLatin), names.filter((name) => !isLatin(name))];
  return new RegExp(
    `(?<![a-z])[a-z]{1,2}\\p{Sc}|\\p{Sc}|(?<![a-z])(?:${latin.join('|')})(?=s?(?![a-z]))|${others.join('|')}|.[币幣镑]`,
    'giu',
  );
}

const ANY_CURRENCY = anyCurrency();

/** Judges what a heading, a title or a cell's format says that numbers are counted in. */
export class Units {
  private readonly own: Set<string>;

  constructor(readonly currency: string) {
    const [, english = '', ...others] = namesOf(currency);
    const names = [currency, english, english.split(' ').at(-1)!, ...others, ...symbolsOf(currency)];
    this.own = new Set(names.map(keyOf));
  }

  isOwnSign(sign: string): boolean {
    return this.own.has(keyOf(sign));
  }

  /** A fault for another currency, a multiple or a part. Words that are not known to be harmless get a note. */
  judge(words: string, measure: Measure, isScaled = false): Reading<undefined> {
    const text = words.normalize('NFKC').trim();
    const currencies = measure === 'money' ? (text.match(ANY_CURRENCY) ?? []) : [];
    const isOther =
      currencies.some((name) => !this.isOwnSign(name) && !ENGLISH.test(name)) ||
      OTHER_UNITS[measure].test(text) ||
      (!isScaled && SCALE.test(text));
    const [unit, { currency }] = [quoted(text), this];
    if (isOther) {
      return measure === 'money'
        ? fault('other_price_unit', `must be in whole ${currency}, not in ${unit}`, { currency, unit })
        : fault('other_count_unit', `must be in single units, not in ${unit}`, { unit });
    }
    if (isScaled || text.replace(ANY_CURRENCY, ' ').replace(HARMLESS, '').replace(/^s$/i, '') === '') {
      return { value: undefined };
    }
    const note =
      measure === 'money'
        ? remark('price_unit_assumed', `says ${unit}, and is read as whole ${currency}`, { currency, unit })
        : remark('count_unit_assumed', `says ${unit}, and is read as single units`, { unit });
    return { value: undefined, note };
  }
}
