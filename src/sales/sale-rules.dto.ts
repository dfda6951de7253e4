import { Field, IgnoredField, IntegerField, NameField, TimeField } from '../http/validation/fields.js';
import { isName, isText } from '../http/validation/formats.js';
import { visiblePartOf } from './access-codes.js';

export const MAX_GROUP_ID_LENGTH = 64;
export const MAX_LIMIT = 1e9;
const MAX_CLAIM_VALUES = 100;
export const MAX_CLAIM_LENGTH = 200;
const MAX_ADMIT_PER_SECOND = 100_000;
const MAX_PASS_SECONDS = 3600;
const CODE_LENGTH = { min: 6, max: 64 };

const isClaimValue = (value: unknown): boolean =>
  typeof value === 'number' || typeof value === 'boolean' || isText(value, 1, MAX_CLAIM_LENGTH);

const isCode = (code: unknown): boolean =>
  typeof code === 'string' &&
  isName(code.trim(), CODE_LENGTH.max) &&
  [...visiblePartOf(code)].length >= CODE_LENGTH.min;

export class NewAccessRule {
  @NameField(MAX_CLAIM_LENGTH, {
    optional: true,
    description: "The name of a claim in the buyer's token.",
    example: 'tier',
  })
  claim?: string;

  @Field(
    `must be a list of 1 to ${MAX_CLAIM_VALUES} texts of at most ${MAX_CLAIM_LENGTH} characters`,
    (values) =>
      Array.isArray(values) && values.length > 0 && values.length <= MAX_CLAIM_VALUES && values.every(isClaimValue),
    { type: [String], minItems: 1, maxItems: MAX_CLAIM_VALUES },
    { optional: true, code: 'claim_values', description: 'The claim must be one of these, or a list that holds one.' },
  )
  values?: (string | number | boolean)[];

  @Field(
    `must be ${CODE_LENGTH.min} to ${CODE_LENGTH.max} visible characters, with no control characters`,
    isCode,
    { type: 'string', minLength: CODE_LENGTH.min, maxLength: CODE_LENGTH.max },
    {
      optional: true,
      code: 'access_code',
      params: CODE_LENGTH,
      description: 'Case, width, composition, invisible characters and the spaces around it do not matter.',
    },
  )
  code?: string;

  @Field(
    'must be true, or be left out',
    (invited) => invited === true,
    { type: 'boolean' },
    {
      optional: true,
      code: 'only_true',
      description: 'Matches a buyer whose id is invited, or who shows a personal code.',
    },
  )
  invited?: true;

  @TimeField({
    optional: true,
    nullable: true,
    description: "From when it lets a buyer buy. Default: the sale's start.",
  })
  startsAt?: string | null;

  @IgnoredField()
  kind?: unknown;
}

export class NewGroup {
  @NameField(MAX_GROUP_ID_LENGTH, { example: 'runner' })
  id!: string;

  @IntegerField(1, MAX_LIMIT, { optional: true, nullable: true, description: "Caps a buyer's units of all its items." })
  limitPerBuyer?: number | null;
}

export class RoomEdit {
  @TimeField({ optional: true, description: 'From when buyers can join. Default: now.' })
  opensAt?: string;

  @IntegerField(0, MAX_ADMIT_PER_SECOND, { optional: true, description: 'Needed for a new room. 0 holds the door.' })
  admitPerSecond?: number;

  @IntegerField(1, MAX_PASS_SECONDS, { optional: true, description: 'How long a pass lasts. Default 300.' })
  passSeconds?: number;
}
