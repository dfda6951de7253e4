import { Problem } from '../http/problems/problem.js';
import { MAX_VALUES_OF_CLAIM } from './person.js';

export const CODE_USED = new Problem('not_eligible', 'Somebody else has used this code.', { reason: 'code_used' });

export function lackingClaim(name: string): Problem {
  const form = `a text, a number, or a list of at most ${MAX_VALUES_OF_CLAIM} of those`;
  return new Problem('not_eligible', `This sale needs the claim \`${name}\`, as ${form}.`);
}
