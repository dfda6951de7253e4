import { CHINESE } from './chinese.js';

/** The currencies whose minor unit is not a hundredth. The build fills it in. */
declare const UNUSUAL_DECIMALS: Record<string, number | undefined>;

/** An English text. One with no Chinese beside it does not compile. */
export type Text = keyof typeof CHINESE;

export interface Words {
  language: string;
  /** The text in the chosen language, with each `{name}` filled in. */
  t: (text: Text, values?: Record<string, string | number>) => string;
  money: (minor: number, currency: string) => string;
  /** In the device's zone. */
  time: (time: string) => string;
}

const made = new Map<boolean, Words>();

export function wordsIn(language: string): Words {
  const isChinese = /^zh/i.test(language);
  if (!made.has(isChinese)) made.set(isChinese, makeWords(isChinese));
  return made.get(isChinese)!;
}

function makeWords(isChinese: boolean): Words {
  const language = isChinese ? 'zh-CN' : (navigator.language.match(/^en-[A-Z]{2}\b/)?.[0] ?? 'en');
  const counts = new Intl.NumberFormat(language);
  const times = new Intl.DateTimeFormat(language, {
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
  });
  const amounts: Record<string, Intl.NumberFormat> = {};
  return {
    language,
    t: (text, values = {}) =>
      (isChinese ? CHINESE[text] : text).replace(/\{(\w+)\}/g, (_, name: string) => {
        const value = values[name] ?? '';
        return typeof value === 'number' ? counts.format(value) : value;
      }),
    money(minor, currency) {
      const digits = UNUSUAL_DECIMALS[currency] ?? 2;
      const options = { currency, minimumFractionDigits: digits, maximumFractionDigits: digits };
      amounts[currency] ??= new Intl.NumberFormat(language, { style: 'currency', ...options });
      // As text, since a division could round.
      return amounts[currency].format(`${minor}e-${digits}` as `${number}`);
    },
    time: (time) => times.format(Date.parse(time)),
  };
}
