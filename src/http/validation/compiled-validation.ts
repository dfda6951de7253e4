import type { Type } from '@nestjs/common';
import { getMetadataStorage, ValidationTypes } from 'class-validator';
import { type FieldRules, type Fields, type Rule, rulesOf } from './dto-rules.js';
import { isPlainObject } from './formats.js';
import { validated } from './validation.js';

type FieldCheck = (object: Fields, value: unknown) => boolean;

const COMPILABLE = new Set([
  ValidationTypes.CUSTOM_VALIDATION,
  ValidationTypes.IS_DEFINED,
  ValidationTypes.CONDITIONAL_VALIDATION,
  ValidationTypes.NESTED_VALIDATION,
  ValidationTypes.WHITELIST,
]);

/**
 * `validated` for the routes that take the crowd: good input skips class-validator's look-ups.
 * Call it as the module loads, so that a rule that cannot be compiled stops the boot.
 */
export function compileValidator<T extends object>(dto: Type<T>): (value: unknown) => T {
  const isValid = compileCheck(dto);
  return (value) => (isValid(value) ? (value as T) : validated(dto, value));
}

/** Whether a value keeps the DTO's rules. */
export function compileCheck(dto: Type<object>, outer: Type<object>[] = []): (value: unknown) => boolean {
  if (outer.includes(dto)) throw new Error(`Cannot compile ${dto.name}: it holds itself.`);
  const rules = rulesOf(dto);
  const fields = [...rules.values()].map((field) => ({ ...field, checks: checksOf(dto, field, outer) }));
  return (value) => {
    if (!isPlainObject(value)) return false;
    for (const name in value) if (!rules.has(name)) return false;
    for (const { name, conditions, checks } of fields) {
      const field = value[name];
      if (!conditions.every((applies) => applies(value, field))) continue;
      if (!checks.every((check) => check(value, field))) return false;
    }
    return true;
  };
}

function checksOf(dto: Type<object>, { rules, nested }: FieldRules, outer: Type<object>[]): FieldCheck[] {
  const checks = rules.flatMap((rule) => compileRule(dto, rule));
  if (!nested) return checks;
  const isValid = compileCheck(nested, [...outer, dto]);
  return [
    ...checks,
    (_object, value) => value === undefined || (Array.isArray(value) ? value.every(isValid) : isValid(value)),
  ];
}

function compileRule(dto: Type<object>, rule: Rule): FieldCheck[] {
  const { type, propertyName: property, constraints, each } = rule;
  if (!COMPILABLE.has(type) || rule.validateIf) {
    const what = rule.validateIf ? 'the validateIf option' : type;
    throw new Error(`Cannot compile ${dto.name}.${property}: it uses ${what}.`);
  }
  return getMetadataStorage()
    .getTargetValidatorConstraints(rule.constraintCls)
    .map(({ instance }) => (object, value) => {
      const context = { value, constraints, object, property, targetName: dto.name };
      if (each && Array.isArray(value)) return value.every((element) => instance.validate(element, context) === true);
      return instance.validate(value, context) === true;
    });
}
