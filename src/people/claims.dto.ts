import { Field } from '../http/validation/fields.js';
import { isPlainObject, isText } from '../http/validation/formats.js';
import { MAX_CLAIM_LENGTH } from '../sales/sale-rules.dto.js';
import { MAX_VALUES_OF_CLAIM } from './person.js';

export type { Claims } from '../client/resources.js';

const MAX_CLAIMS = 20;

const isValue = (value: unknown): boolean => typeof value === 'number' || isText(value, 0, MAX_CLAIM_LENGTH);

const isClaim = (claim: unknown): boolean =>
  Array.isArray(claim) ? claim.length <= MAX_VALUES_OF_CLAIM && claim.every(isValue) : isValue(claim);

export function ClaimsField(): PropertyDecorator {
  return Field(
    `must be an object of at most ${MAX_CLAIMS} claims, each a text of at most ${MAX_CLAIM_LENGTH} characters, a number, or a list of at most ${MAX_VALUES_OF_CLAIM} of those`,
    (claims) =>
      isPlainObject(claims) && Object.keys(claims).length <= MAX_CLAIMS && Object.values(claims).every(isClaim),
    { type: Object, maxProperties: MAX_CLAIMS, additionalProperties: true },
    {
      code: 'claims',
      optional: true,
      description: "For the sale's `onePer`, as a buyer's token would have them. Without them it is not checked.",
    },
  );
}
