import { randomInt } from 'node:crypto';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { type Remark, remark } from '../files/faults.js';
import { type FieldError, Problem } from '../http/problems/problem.js';
import { isName, MAX_BUYER_ID_LENGTH } from '../http/validation/formats.js';
import { visiblePartOf } from '../sales/access-codes.js';
import { lookupOf } from './person.js';

export const MAX_INVITATIONS = 200_000;
const CODE_LENGTH = { min: 8, max: 64 };
// None of them looks like another, and 14 of them hold 60 bits.
const ALPHABET = 'ACDEFHJKMNPRTWXY3479';
const GENERATED_LENGTH = 14;
const PER_TURN = 1000;
const MAX_ERRORS = 100;

const BAD_CODE = remark(
  'access_code',
  `must be ${CODE_LENGTH.min} to ${CODE_LENGTH.max} visible characters, with no control characters`,
  CODE_LENGTH,
);
const BAD_BUYER_ID = remark(
  'name',
  `must be well-formed text of 1 to ${MAX_BUYER_ID_LENGTH} characters, with no control characters`,
  { max: MAX_BUYER_ID_LENGTH },
);

/** An invitation that is not stored yet. */
export interface Invitee {
  lookup: string;
  code: string | null;
  buyerId: string | null;
}

/** A code or a buyer id as it was sent, under the name of its place in the list or the file. */
export type Candidate = { field: string } & ({ kind: 'code' | 'buyerId'; value: unknown } | { fault: Remark });

/** Throws at any that is faulty, without naming a code. A repeated buyer id is harmless, but two people must not get one code. */
export async function inviteesOf(candidates: Iterable<Candidate>): Promise<Invitee[]> {
  const invitees: Invitee[] = [];
  const errors: FieldError[] = [];
  const fieldsByLookup = new Map<string, string>();
  let count = 0;
  for (const candidate of candidates) {
    if (errors.length === MAX_ERRORS) break;
    if (++count % PER_TURN === 0) await yieldToEvents();
    const { field } = candidate;
    const read = 'fault' in candidate ? candidate.fault : inviteeOf(candidate.kind, candidate.value);
    if (!('lookup' in read)) {
      errors.push({ field, ...read });
      continue;
    }
    const first = fieldsByLookup.get(read.lookup);
    if (first === undefined) {
      fieldsByLookup.set(read.lookup, field);
      invitees.push(read);
    } else if (read.code !== null) {
      errors.push({ field, ...remark('code_twice', `is the same code as ${first}`, { first }) });
    }
  }
  if (errors.length > 0) throw Problem.invalid(errors);
  return invitees;
}

function inviteeOf(kind: 'code' | 'buyerId', value: unknown): Invitee | Remark {
  if (kind === 'buyerId')
    return isName(value, MAX_BUYER_ID_LENGTH)
      ? { lookup: lookupOf(kind, value), code: null, buyerId: value }
      : BAD_BUYER_ID;
  const code = typeof value === 'string' ? value.trim() : '';
  const isCode = isName(code, CODE_LENGTH.max) && [...visiblePartOf(code)].length >= CODE_LENGTH.min;
  return isCode ? { lookup: lookupOf(kind, code), code, buyerId: null } : BAD_CODE;
}

export function* generatedCodes(count: number): Generator<Candidate> {
  for (let made = 0; made < count; made++) {
    let value = '';
    while (value.length < GENERATED_LENGTH) value += ALPHABET.charAt(randomInt(ALPHABET.length));
    yield { field: 'generate', kind: 'code', value };
  }
}
