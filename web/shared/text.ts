import { CHINESE } from './chinese.js';
import { type FieldError, fieldErrorIn } from './field-errors.js';
import { formatCount } from './format.js';
import { preferences } from './preferences.js';
import { detailIn, type ProblemDetail } from './service-messages.js';

/** An English text. One with no Chinese beside it does not compile. */
export type Text = keyof typeof CHINESE;

/** The text in the chosen language, with each `{name}` filled in. */
export function t(text: Text, values: Record<string, string | number> = {}): string {
  const template: string = preferences.language === 'zh' ? CHINESE[text] : text;
  return template.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = values[name] ?? '';
    return typeof value === 'number' ? formatCount(value) : value;
  });
}

/** The name of one of the API's values. The API may gain values, and those show as they are. */
export function nameOf(value: string, names: Record<string, Text>): string {
  return Object.hasOwn(names, value) ? t(names[value]!) : value;
}

/** Why the service refused, in the chosen language. */
export function detailText(problem: ProblemDetail): string {
  return detailIn(preferences.language, problem);
}

export function fieldErrorText(error: FieldError): string {
  return fieldErrorIn(preferences.language, error);
}
