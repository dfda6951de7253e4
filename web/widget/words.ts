import { CHINESE } from './chinese.js';

/** The currencies whose minor unit is not a hundredth. The build fills it in. */
declare const UNUSUAL_DECIMALS: Record<string, number | undefined>;

/** An English text, which is also its key. One with no Chinese beside it does not compile. */
export type Text = keyof typeof CHINESE;

export interface Words {
  /** That of the texts. */
  language: string;
  /** The text in the chosen language, with each `{name}` filled in. */
  t: (text: Text, values?: Record<string, string | number>) => string;
  count: (count: number) => string;
  money: (minor: number, currency: string) => string;
  /** In the device's zone. */
  time: (time: string) => string;
}

/** `own` has the shop's texts. Numbers, money and times follow the locale, whatever language the texts are in. */
export function wordsIn(wanted: string, own?: Record<string, unknown>): Words {
  const locale = localeOf(wanted);
  const isChinese = /^zh\b/.test(locale);
  const counts = new Intl.NumberFormat(locale);
  const times = new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric', hour: 'numeric', minute: '2-digit' });
  const amounts: Record<string, Intl.NumberFormat> = {};
  const templateOf = (text: Text): string =>
    typeof own?.[text] === 'string' ? own[text] : isChinese ? CHINESE[text] : text;
  return {
    language: isChinese || own || /^en\b/.test(locale) ? locale : 'en',
    t: (text, values = {}) =>
      templateOf(text).replace(/\{(\w+)\}/g, (blank, name: string) => {
        const value = values[name] ?? blank;
        return typeof value === 'number' ? counts.format(value) : value;
      }),
    count: (count) => counts.format(count),
    money(minor, currency) {
      const digits = UNUSUAL_DECIMALS[currency] ?? 2;
      const options = { currency, minimumFractionDigits: digits, maximumFractionDigits: digits };
      amounts[currency] ??= new Intl.NumberFormat(locale, { style: 'currency', ...options });
      // As text, since a division could round.
      return amounts[currency].format(`${minor}e-${digits}` as `${number}`);
    },
    time: (time) => times.format(Date.parse(time)),
  };
}

/** Many shops' pages say `zh_CN`, and a tag that is no tag must not take the sale away. */
function localeOf(wanted: string): string {
  try {
    return Intl.getCanonicalLocales(wanted.replaceAll('_', '-'))[0]!;
  } catch {
    return 'en';
  }
}
