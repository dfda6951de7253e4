import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Script } from '../redis/script.js';
import { FORMAT } from '../database/format.js';
import { ORDER_STATUSES, REFUND_REASONS } from './records/order-status.js';
import { RECORD_KINDS } from './records/records.js';
import { KEY_NAMES } from './records/sale-keys.js';

/** How long a gate may refuse by itself. Shorter than the 250 ms in which a returned unit must be on sale again. */
export const LEASE_MS = 200;

function luaOf(value: unknown): string {
  if (Array.isArray(value)) return `{${value.map(luaOf).join(',')}}`;
  if (value === null) return 'nil';
  if (typeof value !== 'object') return JSON.stringify(value);
  const entries = Object.entries(value).map(([name, field]) => `${name}=${luaOf(field)}`);
  return `{${entries.join(',')}}`;
}

// What TypeScript and Lua must agree on is written once, in TypeScript.
const layout = [
  `local KEY = {${KEY_NAMES.map((name, at) => `${name}=KEYS[${at + 1}]`).join(',')}}`,
  `local FIELDS = ${luaOf(Object.fromEntries(RECORD_KINDS.map(({ name, fields, width }) => [name, { names: fields, width }])))}`,
  `local FORMAT = ${FORMAT}`,
  `local ORDER_STATUSES = ${luaOf(ORDER_STATUSES)}`,
  `local REFUND_REASONS = ${luaOf(REFUND_REASONS)}`,
  `local LEASE_MS = ${LEASE_MS}`,
].join('\n');

/** Loads `lua/<name>.lua` from beside the calling module. Includes come from the ledger's `lua/shared`. */
export function saleScript(moduleUrl: string, name: string): Script {
  const folderOf = (url: string): string => join(dirname(fileURLToPath(url)), 'lua');
  return new Script(join(folderOf(moduleUrl), `${name}.lua`), {
    folder: join(folderOf(import.meta.url), 'shared'),
    generated: { layout },
  });
}
