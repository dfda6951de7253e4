import type { Type } from '@nestjs/common';
import { type ValidationError, validateSync } from 'class-validator';
import { type Fields, rulesOf } from './dto-rules.js';
import { isPlainObject } from './formats.js';
import { tooDeep } from '../server/json-bounds.js';
import { type FieldError, Problem } from '../problems/problem.js';

// Only a DTO that holds itself can reach this.
const MAX_DEPTH = 32;

// A wrong key in each of many objects would otherwise make errors by the hundred thousand.
const UNKNOWN_FIELDS_NAMED = 20;

const NOT_AN_OBJECT = { message: 'must be a JSON object', code: 'object' };
const UNKNOWN_FIELD = { message: 'is not known to this route', code: 'unknown_field' };

/** Returns `value` as it is if it keeps the DTO's class-validator rules, and throws `invalid_request` if not. */
export function validated<T extends object>(dto: Type<T>, value: unknown): T {
  const errors = errorsOf(dto, value);
  if (errors.length > 0) throw Problem.invalid(errors);
  return value as T;
}

/** What is wrong with `value`, each error under the path of its field. */
export function errorsOf(dto: Type<object>, value: unknown, path = ''): FieldError[] {
  if (!isPlainObject(value)) return [{ field: path || 'body', ...NOT_AN_OBJECT }];
  // Stopping at a field's first error also spares the elements of a list that is too long.
  const found = validateSync(instanceOf(dto, value), { stopAtFirstError: true, forbidUnknownValues: false });
  return fieldErrorsOf(dto, value, found, path);
}

/**
 * Copies the declared fields, and enters only those that hold a DTO. `plainToInstance` would walk all of a body,
 * however deep, and is misled by keys such as `constructor`, which metadata may have.
 */
function instanceOf(dto: Type<object>, value: Fields, depth = 0): object {
  if (depth > MAX_DEPTH) throw tooDeep(MAX_DEPTH);
  const instance = Object.create(dto.prototype as object) as Fields;
  const fields = rulesOf(dto);
  for (const name in value) {
    const field = value[name];
    if (field === undefined || !fields.has(name)) continue;
    const { nested } = fields.get(name)!;
    if (!nested) instance[name] = field;
    else if (Array.isArray(field)) instance[name] = field.map((element) => nestedOf(nested, element, depth + 1));
    else instance[name] = nestedOf(nested, field, depth + 1);
  }
  return instance;
}

function nestedOf(dto: Type<object>, value: unknown, depth: number): unknown {
  // class-validator would follow lists within a list to any depth, and pass empty ones and gaps. It refuses null.
  if (Array.isArray(value) || value === undefined) return null;
  return isPlainObject(value) ? instanceOf(dto, value, depth) : value;
}

/** An object's own errors, then those of the objects within it, and last its unknown fields. */
function fieldErrorsOf(dto: Type<object>, value: Fields, found: ValidationError[], path: string): FieldError[] {
  const fields = rulesOf(dto);
  const pathOf = (name: string): string => (path ? `${path}.${name}` : name).toWellFormed();
  const nestedErrors = [...fields.values()].flatMap(({ name, nested, conditions }) => {
    const field = value[name];
    const error = found.find(({ property }) => property === name);
    if (!nested || field === undefined || error?.constraints) return [];
    if (!conditions.every((applies) => applies(value, field))) return [];
    const children = error?.children ?? [];
    if (!Array.isArray(field)) return fieldErrorsOf(nested, field as Fields, children, pathOf(name));
    const byIndex = new Map(children.map((child) => [Number(child.property), child]));
    return field.flatMap((element: Fields, index) => {
      const child = byIndex.get(index);
      const elementPath = `${pathOf(name)}[${index}]`;
      if (child?.constraints) return { field: elementPath, ...NOT_AN_OBJECT };
      return fieldErrorsOf(nested, element, child?.children ?? [], elementPath);
    });
  });
  return [
    ...found
      .filter(({ constraints }) => constraints)
      .map((error) => ({ field: pathOf(error.property), message: messageOf(error), ...codeOf(error) })),
    ...nestedErrors,
    ...Object.keys(value)
      .filter((name) => !fields.has(name))
      .slice(0, UNKNOWN_FIELDS_NAMED)
      .map((name) => ({ field: pathOf(name.slice(0, 100)), ...UNKNOWN_FIELD })),
  ];
}

function codeOf({ value, contexts, constraints = {} }: ValidationError): Pick<FieldError, 'code' | 'params'> {
  if (value === undefined) return { code: 'required' };
  return (contexts?.field as Pick<FieldError, 'code' | 'params'> | undefined) ?? { code: Object.keys(constraints)[0] };
}

/** class-validator's own messages start with the field's name, which a problem gives apart. */
function messageOf({ property, constraints = {} }: ValidationError): string {
  const message = Object.values(constraints).join(', ');
  return message.startsWith(`${property} `) ? message.slice(property.length + 1) : message;
}
