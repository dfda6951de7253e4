export type Language = 'en' | 'zh';

export type Params = Record<string, string | number>;

/** The service writes English, for programmers. `plain` is for where that would not help an operator. */
export type Wording = [chinese: string, plain?: string];

/** In the reader's words, with each `{name}` filled in. The service may gain codes, and those show what it has `written`. */
export function worded(language: Language, wording: Wording | undefined, written: string, params: Params = {}): string {
  const template = wording?.[language === 'zh' ? 0 : 1];
  return template?.replace(/\{(\w+)\}/g, (blank, name: string) => String(params[name] ?? blank)) ?? written;
}
