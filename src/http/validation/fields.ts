import { applyDecorators, type Type } from '@nestjs/common';
import { ApiProperty, type ApiPropertyOptions } from '@nestjs/swagger';
import { Type as OfType } from 'class-transformer';
import { Allow, ValidateBy, ValidateIf, ValidateNested } from 'class-validator';
import { isCurrency } from '../../config/currencies.js';
import { isName, isPlainObject, isSlug, isSnowflake, isText, parseTime, SLUG } from './formats.js';
import type { FieldError } from '../problems/problem.js';

export type Metadata = Record<string, string>;

export interface FieldOptions {
  optional?: boolean;
  nullable?: boolean;
  description?: string;
  default?: unknown;
  example?: unknown;
  /** Of the field's error. */
  code?: string;
  params?: FieldError['params'];
}

/** One class-validator rule and its OpenAPI schema, so that the two cannot drift apart. */
export function Field(
  message: string,
  validate: (value: unknown) => boolean,
  schema: object,
  { optional = false, nullable = false, code, params, ...notes }: FieldOptions = {},
): PropertyDecorator {
  return applyDecorators(
    ValidateIf((_dto, value) => !((optional && value === undefined) || (nullable && value === null))),
    ValidateBy(
      {
        name: 'field',
        validator: {
          validate,
          defaultMessage: (field) =>
            field?.value === undefined ? 'is required' : message + (nullable ? ', or null' : ''),
        },
      },
      { context: { code, params } },
    ),
    ApiProperty({ ...schema, ...notes, required: !optional, ...(nullable && { nullable }) } as ApiPropertyOptions),
  );
}

export function TextField(maxLength: number, options?: FieldOptions): PropertyDecorator {
  const message = `must be well-formed text of 1 to ${maxLength} characters`;
  return Field(
    message,
    (value) => isText(value, 1, maxLength),
    { type: 'string', minLength: 1, maxLength },
    { code: 'text', params: { max: maxLength }, ...options },
  );
}

export function NameField(maxLength: number, options?: FieldOptions): PropertyDecorator {
  const message = `must be well-formed text of 1 to ${maxLength} characters, with no control characters`;
  return Field(
    message,
    (value) => isName(value, maxLength),
    { type: 'string', minLength: 1, maxLength },
    { code: 'name', params: { max: maxLength }, ...options },
  );
}

export function SlugField(options?: FieldOptions): PropertyDecorator {
  const message = 'must be 1 to 64 lower-case letters, digits and hyphens, and not start with a hyphen';
  return Field(message, isSlug, { type: 'string', pattern: SLUG.source }, { code: 'slug', ...options });
}

export function IdField(options?: FieldOptions): PropertyDecorator {
  return Field('must be an id in decimal', isSnowflake, { type: 'string' }, { code: 'id', ...options });
}

/** `numberOf` gives NaN for a value of the wrong kind. */
function rangeField(type: 'integer' | 'number', numberOf: (value: unknown) => number) {
  return (minimum: number, maximum: number, options?: FieldOptions): PropertyDecorator =>
    Field(
      `must be ${type === 'integer' ? 'an' : 'a'} ${type} from ${minimum} to ${maximum}`,
      (value) => numberOf(value) >= minimum && numberOf(value) <= maximum,
      { type, minimum, maximum },
      { code: `${type}_range`, params: { min: minimum, max: maximum }, ...options },
    );
}

export const IntegerField = rangeField('integer', (value) => (Number.isInteger(value) ? (value as number) : NaN));
export const NumberField = rangeField('number', (value) => (typeof value === 'number' ? value : NaN));
/** An integer in a query, where it is text. */
export const DigitsField = rangeField('integer', (value) =>
  typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : NaN,
);

export function BooleanField(options?: FieldOptions): PropertyDecorator {
  return Field(
    'must be true or false',
    (value) => typeof value === 'boolean',
    { type: 'boolean' },
    { code: 'boolean', ...options },
  );
}

export function ChoiceField(choices: readonly string[], options?: FieldOptions): PropertyDecorator {
  const isChoice = (value: unknown): boolean => choices.includes(value as string);
  return Field(
    `must be one of ${choices.join(', ')}`,
    isChoice,
    { type: 'string', enum: [...choices] },
    { code: 'choice', params: { choices: choices.join(', ') }, ...options },
  );
}

export function TimeField(options?: FieldOptions): PropertyDecorator {
  return Field(
    'must be an RFC 3339 time that exists, with Z or an offset, such as 2027-11-11T00:00:00+08:00',
    (value) => typeof value === 'string' && parseTime(value) !== undefined,
    { type: 'string', format: 'date-time' },
    { code: 'time', ...options },
  );
}

export function CurrencyField(options?: FieldOptions): PropertyDecorator {
  return Field(
    'must be an ISO 4217 currency code in capitals, such as CNY',
    isCurrency,
    { type: 'string', pattern: '^[A-Z]{3}$', example: 'CNY' },
    { code: 'currency', ...options },
  );
}

export const MAX_METADATA_KEYS = 20;

export function MetadataField(): PropertyDecorator {
  const isMetadata = (value: unknown): boolean => {
    if (!isPlainObject(value)) return false;
    const entries = Object.entries(value);
    return (
      entries.length <= MAX_METADATA_KEYS && entries.every(([key, text]) => isText(key, 1, 40) && isText(text, 0, 500))
    );
  };
  return Field(
    `must be an object of at most ${MAX_METADATA_KEYS} keys of 1 to 40 characters, whose values are well-formed text of at most 500`,
    isMetadata,
    { type: Object, maxProperties: MAX_METADATA_KEYS, additionalProperties: { type: 'string', maxLength: 500 } },
    {
      code: 'metadata',
      optional: true,
      description:
        "Strings that buyers can see. A buyer writes those of their own order, so do not trust an order's. An edit replaces them whole.",
    },
  );
}

function Nested(dto: Type<object>): PropertyDecorator {
  return applyDecorators(
    ValidateNested(),
    OfType(() => dto),
  );
}

export function ObjectField(dto: Type<object>, options?: FieldOptions): PropertyDecorator {
  return applyDecorators(
    Field('must be an object', isPlainObject, { type: dto }, { code: 'object', ...options }),
    Nested(dto),
  );
}

export function ListField(
  dto: Type<object>,
  minItems: number,
  maxItems: number,
  options?: FieldOptions,
): PropertyDecorator {
  const fits = (value: unknown): boolean =>
    Array.isArray(value) && value.length >= minItems && value.length <= maxItems;
  const message = `must be a list of ${minItems} to ${maxItems} objects`;
  return applyDecorators(
    Field(
      message,
      fits,
      { type: [dto], minItems, maxItems },
      { code: 'list_length', params: { min: minItems, max: maxItems }, ...options },
    ),
    Nested(dto),
  );
}

/** A field of replies that requests may carry, so that a reply can be sent back as it came. */
export function IgnoredField(): PropertyDecorator {
  return Allow();
}
