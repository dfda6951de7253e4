import { hash } from 'node:crypto';
import type { SaleRecord } from '../ledger/records/records.js';
import { foldCode } from '../sales/access-codes.js';

export const MAX_VALUES_OF_CLAIM = 10;
// 96 bits.
const DIGEST_LENGTH = 16;

/** The values that a request shows, as digests. `people.lua` decides whose they are. */
export interface Person {
  /** The sale's field as it is stored, by which a script sees that an edit has come between. */
  onePer: string;
  /** Of the claims, in the order of `onePer`. */
  values: string[];
  /** Of a personal code that is among the sale's invitations. */
  code?: string;
  invitationId?: string;
  /** From when another rule lets the buyer in, whoever owns that code. */
  withoutCodeMs?: number;
}

/** What all accounts of one person have in common: the first value of `onePer`, or else the personal code. */
export function firstValueOf(person: Person | undefined): string | undefined {
  return person?.values[0] ?? person?.code;
}

/** The values of one claim, without the empty ones. Undefined if it is missing, or is of no form that counts. */
export function valuesOfClaim(claim: unknown): string[] | undefined {
  const given: unknown[] = Array.isArray(claim) ? claim : [claim];
  if (given.length > MAX_VALUES_OF_CLAIM) return undefined;
  if (!given.every((value) => typeof value === 'string' || typeof value === 'number')) return undefined;
  const values = given.map((value) => foldCode(String(value))).filter((value) => value !== '');
  return values.length > 0 || Array.isArray(claim) ? [...new Set(values)] : undefined;
}

/** `name` is a claim's, or empty for a personal code. A cut hash cannot be extended, so it needs no HMAC, which is slower. */
export function digestOf({ personKey }: SaleRecord, name: string, value: string): string {
  return shortHash(`${personKey}\t${name}\t${value}`);
}

/** What an invitation is found by, in MySQL and in memory. */
export function lookupOf(field: 'code' | 'buyerId', text: string): string {
  return shortHash(`${field}\t${field === 'code' ? foldCode(text) : text}`);
}

export function shortHash(text: string): string {
  return hash('sha256', text, 'base64url').slice(0, DIGEST_LENGTH);
}
