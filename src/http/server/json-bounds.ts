import { Problem } from '../problems/problem.js';

// Parsing costs by the number of things made, and every buyer waits for it. A region of 100,000 positions
// stays inside these.
const MAX_DEPTH = 64;
const MAX_OBJECTS_AND_LISTS = 250_000;
const MAX_STRINGS = 300_000;
const MAX_VALUES = 700_000;
// The engine makes a class for each new sequence of keys. Objects that repeat a sequence share it, and are cheap.
const MAX_DISTINCT_KEYS = 50_000;

/** For a body of declared fields. A sale of 1,000 items with all their metadata has half as many. */
export const MAX_FIELD_VALUES = 75_000;

const [QUOTE, BACKSLASH, COLON, COMMA, OPEN_OBJECT, CLOSE_OBJECT, OPEN_LIST, CLOSE_LIST] = Buffer.from('"\\:,{}[]');

/** Throws if parsing these bytes would stall the process. Whether they are JSON is left to the parser. */
export function refuseCostlyJson(bytes: Buffer, maxValues = MAX_VALUES): void {
  const keySequences = new Set<number>();
  /** For each open object, a hash of its keys so far. */
  const keysSoFar = new Int32Array(MAX_DEPTH + 1);
  let [depth, objectsAndLists, strings, values, hash] = [0, 0, 0, 0, 0];

  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) {
      hash = keysSoFar[depth]! + 1;
      while (++at < bytes.length && bytes[at] !== QUOTE) {
        if (bytes[at] === BACKSLASH) at++;
        hash = Math.imul(hash ^ bytes[at]!, 0x01000193);
      }
      if (++strings > MAX_STRINGS) throw tooMany(MAX_STRINGS, 'strings');
    } else if (byte === COLON) {
      strings--;
      keysSoFar[depth] = hash;
      if (keySequences.add(hash).size > MAX_DISTINCT_KEYS) throw tooMany(MAX_DISTINCT_KEYS, 'different keys');
    } else if (byte === COMMA) {
      if (++values >= maxValues) throw tooMany(maxValues, 'values');
    } else if (byte === OPEN_OBJECT || byte === OPEN_LIST) {
      if (++depth > MAX_DEPTH) throw tooDeep(MAX_DEPTH);
      keysSoFar[depth] = 0;
      if (++objectsAndLists > MAX_OBJECTS_AND_LISTS) throw tooMany(MAX_OBJECTS_AND_LISTS, 'objects and lists');
    } else if (byte === CLOSE_OBJECT || byte === CLOSE_LIST) {
      depth--;
    }
  }
}

export function tooDeep(max: number): Problem {
  return Problem.invalidField('body', `must be nested at most ${max} deep`, 'too_deep', { max });
}

function tooMany(max: number, what: string): Problem {
  return Problem.invalidField('body', `must hold at most ${max} ${what}`, 'too_complex', { max });
}
