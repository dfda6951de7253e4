import { useSyncExternalStore } from 'react';

export type Language = 'en' | 'zh';

interface Preferences {
  language: Language;
  /** An IANA name. Every time on a page is shown and read in this zone. */
  timeZone: string;
}

const LOCAL_ZONE = new Intl.DateTimeFormat().resolvedOptions().timeZone;

export const TIME_ZONES = [...new Set([LOCAL_ZONE, 'UTC', ...Intl.supportedValuesOf('timeZone')])];

const listeners = new Set<() => void>();

function stored(name: keyof Preferences): string | null {
  return localStorage.getItem(`flashsale.${name}`);
}

export let preferences: Preferences = {
  language: (stored('language') ?? navigator.language).startsWith('zh') ? 'zh' : 'en',
  timeZone: TIME_ZONES.find((zone) => zone === stored('timeZone')) ?? LOCAL_ZONE,
};

export function prefer<Name extends keyof Preferences>(name: Name, value: Preferences[Name]): void {
  localStorage.setItem(`flashsale.${name}`, value);
  preferences = { ...preferences, [name]: value };
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** A page's root calls this, so a change draws the whole page again and the rest may read `preferences` directly. */
export function usePreferences(): Preferences {
  return useSyncExternalStore(subscribe, () => preferences);
}

export function locale(): string {
  return preferences.language === 'zh' ? 'zh-CN' : 'en-GB';
}
