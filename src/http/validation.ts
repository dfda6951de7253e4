import type { Type } from '@nestjs/common';
import { getMetadataStorage, type ValidationArguments, ValidationTypes, validateSync } from 'class-validator';
import { isPlainObject } from './formats.js';
import { type FieldError, Problem } from './problem.js';

type Fields = Record<string, unknown>;

interface CompiledField {
  name: string;
  conditions: ((dto: Fields, value: unknown) => boolean)[];
  checks: ((dto: Fields, value: unknown) => boolean)[];
  nested?: Type<object>;
}

interface CompiledDto {
  names: Set<string>;
  fields: CompiledField[];
}

const NESTED = Symbol('nested DTO');
const compiled = new Map<Type<object>, CompiledDto>();

/** Says that a property holds an object of this DTO, or a list of them. */
export function nestDto(dto: Type<object>): PropertyDecorator {
  return Reflect.metadata(NESTED, dto);
}

/** Returns `value` as it is if it keeps the DTO's rules, and throws `invalid_request` if not. */
export function validated<T extends object>(dto: Type<T>, value: unknown): T {
  if (isValid(dto, value)) return value as T;
  throw Problem.invalid(errorsOf(dto, value));
}

/** Runs the DTO's class-validator rules without the library's look-ups, which would cost more than a purchase. */
function isValid(dto: Type<object>, value: unknown): boolean {
  if (!isPlainObject(value)) return false;
  const { names, fields } = compile(dto);
  for (const name in value) if (!names.has(name)) return false;
  for (const { name, conditions, checks, nested } of fields) {
    const field = value[name];
    if (!conditions.every((applies) => applies(value, field))) continue;
    if (!checks.every((check) => check(value, field))) return false;
    if (nested && ![field].flat().every((element) => isValid(nested, element))) return false;
  }
  return true;
}

/** What is wrong with `value`, each error under the path of its field. */
export function errorsOf(dto: Type<object>, value: unknown, path = ''): FieldError[] {
  if (!isPlainObject(value)) return [{ field: path || 'body', message: 'must be a JSON object' }];
  const { names, fields } = compile(dto);
  const pathOf = (name: string): string => (path ? `${path}.${name}` : name).toWellFormed();

  // Only known names are copied: `constructor` or `__proto__` would mislead class-validator.
  const instance = Object.assign(new dto(), Object.fromEntries(fields.map(({ name }) => [name, value[name]])));
  const broken = validateSync(instance, { stopAtFirstError: true, forbidUnknownValues: false });
  const nestedErrors = fields.flatMap(({ name, nested }) => {
    const field = value[name];
    if (!nested || field === undefined || field === null || broken.some(({ property }) => property === name)) return [];
    if (!Array.isArray(field)) return errorsOf(nested, field, pathOf(name));
    return field.flatMap((element, index) => errorsOf(nested, element, `${pathOf(name)}[${index}]`));
  });
  return [
    ...broken.map(({ property, constraints = {} }) => ({
      field: pathOf(property),
      message: Object.values(constraints).join(', '),
    })),
    ...nestedErrors,
    ...Object.keys(value)
      .filter((name) => !names.has(name))
      .map((name) => ({ field: pathOf(name.slice(0, 100)), message: 'is not known to this route' })),
  ];
}

function compile(dto: Type<object>): CompiledDto {
  let result = compiled.get(dto);
  if (result) return result;
  const storage = getMetadataStorage();
  const rulesByName = storage.groupByPropertyName(storage.getTargetValidationMetadatas(dto, '', false, false));
  const fields = Object.entries(rulesByName).map(([name, rules]): CompiledField => {
    const conditions = rules
      .filter(({ type }) => type === ValidationTypes.CONDITIONAL_VALIDATION)
      .map(({ constraints }) => constraints[0] as CompiledField['conditions'][number]);
    const checks = rules
      .filter(({ type }) => type === ValidationTypes.CUSTOM_VALIDATION)
      .flatMap(({ constraintCls, constraints }) =>
        storage.getTargetValidatorConstraints(constraintCls).map(({ instance }) => (object: Fields, value: unknown) => {
          const context: ValidationArguments = { value, constraints, object, property: name, targetName: dto.name };
          return instance.validate(value, context) === true;
        }),
      );
    const nested = Reflect.getMetadata(NESTED, dto.prototype as object, name) as Type<object> | undefined;
    return { name, conditions, checks, nested };
  });
  result = { names: new Set(Object.keys(rulesByName)), fields };
  compiled.set(dto, result);
  return result;
}
