import type { Type } from '@nestjs/common';
import { plainToInstance } from 'class-transformer';
import { getMetadataStorage, type MetadataStorage, ValidationTypes } from 'class-validator';

export type Fields = Record<string, unknown>;
export type Rule = ReturnType<MetadataStorage['getTargetValidationMetadatas']>[number];

export interface FieldRules {
  name: string;
  rules: Rule[];
  /** From `@ValidateIf` and `@IsOptional`. Unless all hold, the field is not checked. */
  conditions: ((object: Fields, value: unknown) => boolean)[];
  /** The DTO of a `@ValidateNested` field, or of its elements. */
  nested?: Type<object>;
}

const known = new Map<Type<object>, Map<string, FieldRules>>();

/** A DTO's class-validator rules by field. Throws if it, or a DTO within it, has a rule that would pass everything. */
export function rulesOf(dto: Type<object>): Map<string, FieldRules> {
  let fields = known.get(dto);
  if (fields) return fields;
  const storage = getMetadataStorage();
  const rulesByName = storage.groupByPropertyName(storage.getTargetValidationMetadatas(dto, '', false, false));
  fields = new Map(Object.entries(rulesByName).map(([name, rules]) => [name, fieldRulesOf(dto, name, rules)]));
  known.set(dto, fields);
  for (const { nested } of fields.values()) if (nested) rulesOf(nested);
  return fields;
}

function fieldRulesOf(dto: Type<object>, name: string, rules: Rule[]): FieldRules {
  const constraints = rules.flatMap((rule) => getMetadataStorage().getTargetValidatorConstraints(rule.constraintCls));
  if (constraints.some(({ async }) => async)) {
    throw new Error(`${dto.name}.${name} has an asynchronous rule. Make that check in a service.`);
  }
  const conditions = rules
    .filter(({ type }) => type === ValidationTypes.CONDITIONAL_VALIDATION)
    .map((rule) => rule.constraints[0] as FieldRules['conditions'][number]);
  const isNested = rules.some(({ type }) => type === ValidationTypes.NESTED_VALIDATION);
  return { name, rules, conditions, nested: isNested ? nestedDtoOf(dto, name) : undefined };
}

/** class-transformer shows what `@Type` says only by making an object of that type. */
function nestedDtoOf(dto: Type<object>, name: string): Type<object> {
  const { constructor } = (plainToInstance(dto, { [name]: {} }) as Record<string, object>)[name]!;
  if (constructor === Object) throw new Error(`${dto.name}.${name} has @ValidateNested, which needs @Type.`);
  return constructor as Type<object>;
}
