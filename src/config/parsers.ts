import ipaddr from 'ipaddr.js';

/** Turns a variable's text into its value, or throws with what the text must be. Never repeats the text: it may be a secret. */
export type Parser<T> = (text: string) => T;

export const anyText: Parser<string> = (text) => text;

export function integer(min: number, max: number): Parser<number> {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : NaN;
    if (value >= min && value <= max) return value;
    throw new Error(`must be a whole number from ${min} to ${max}`);
  };
}

export function oneOf<const T extends string>(...choices: T[]): Parser<T> {
  return (text) => {
    const choice = choices.find((candidate) => candidate === text);
    if (choice === undefined) throw new Error(`must be one of ${choices.join(', ')}`);
    return choice;
  };
}

export const flag: Parser<boolean> = (text) => oneOf('true', 'false')(text) === 'true';

export function matching(pattern: RegExp, rule: string): Parser<string> {
  return (text) => {
    if (!pattern.test(text)) throw new Error(rule);
    return text;
  };
}

/** Base64 may be in either alphabet, and wrapped as `openssl rand` wraps it. */
export function secretOfBytes(min: number, encoding: 'utf8' | 'base64' = 'utf8'): Parser<string> {
  return (text) => {
    const isBase64 = encoding === 'base64';
    // Node would skip the other characters, and so make another key than the signer's.
    if (isBase64 && !/^[\w+/\s-]+={0,2}$/.test(text.trim())) throw new Error('must be base64');
    if (Buffer.from(text, encoding).length >= min) return text;
    throw new Error(`must be ${min} bytes or more${isBase64 ? ', once decoded' : ''}`);
  };
}

export function listOf<T>(parser: Parser<T>): Parser<T[]> {
  return (text) =>
    text
      .split(',')
      .map((part) => part.trim())
      .filter((part) => part !== '')
      .map(parser);
}

export const addressOrRange: Parser<string> = (text) => {
  const hasFullForm = /^\d+\.\d+\.\d+\.\d+|:/.test(text);
  if (hasFullForm && (ipaddr.isValid(text) || ipaddr.isValidCIDR(text))) return text;
  throw new Error('must list addresses or CIDR ranges, such as 10.0.0.0/8');
};

export const httpUrl: Parser<string> = (text) => {
  if (/^https?:$/.test(URL.parse(text)?.protocol ?? '')) return text;
  throw new Error('must be an http:// or https:// URL');
};

export const origin: Parser<string> = (text) => {
  if (text === '*') return text;
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new Error('must list origins without a path, such as https://shop.example');
};
