import { notifications } from '@mantine/notifications';
import { createContext, useContext, useSyncExternalStore } from 'react';
import { queries } from '../../shared/mount.js';
import { t, type Text } from '../../shared/text.js';

/** Each role may do all that the ones before it may. */
export const ROLE_NAMES = {
  monitor: 'Monitor',
  viewer: 'Viewer',
  shop: 'Shop',
  operator: 'Operator',
  owner: 'Owner',
} satisfies Record<string, Text>;

export type Role = keyof typeof ROLE_NAMES;

export interface Me {
  name: string;
  role: Role;
}

// In the tab's own storage, so that the token is gone once the tab is closed.
const TOKEN_KEY = 'flashsale.adminToken';

const listeners = new Set<() => void>();

export function storedToken(): string | null {
  return sessionStorage.getItem(TOKEN_KEY);
}

/** Null signs out. */
export function setToken(token: string | null): void {
  if (token === null) sessionStorage.removeItem(TOKEN_KEY);
  else sessionStorage.setItem(TOKEN_KEY, token);
  queries.clear();
  notifications.clean();
  for (const listener of listeners) listener();
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useIsSignedIn(): boolean {
  return useSyncExternalStore(subscribe, storedToken) !== null;
}

export const MeContext = createContext<Me>({ name: '', role: 'viewer' });

/** The service names the owner after the setting that holds the token. */
export function callerName({ name, role }: { name: string; role: string }): string {
  return role === 'owner' ? t('Admin token') : name;
}

export function includesRole(role: Role, needed: Role): boolean {
  const roles = Object.keys(ROLE_NAMES);
  return roles.indexOf(role) >= roles.indexOf(needed);
}

export function useMay(needed: Role): boolean {
  return includesRole(useContext(MeContext).role, needed);
}
