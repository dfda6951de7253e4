export type Schema = Record<string, unknown>;

/** The named schemas of replies, for the OpenAPI document's components. */
export const namedSchemas: Record<string, Schema> = {};

export function named(name: string, schema: Schema): Schema {
  namedSchemas[name] = schema;
  return { $ref: `#/components/schemas/${name}` };
}

export const text: Schema = { type: 'string' };
export const integer: Schema = { type: 'integer' };
export const number: Schema = { type: 'number' };
export const boolean: Schema = { type: 'boolean' };
export const time: Schema = { type: 'string', format: 'date-time' };
export const money: Schema = { type: 'integer', format: 'int64', description: "In the currency's minor unit." };
export const metadata: Schema = { type: 'object', additionalProperties: text };

export function object(properties: Record<string, Schema>, optional: string[] = []): Schema {
  return { type: 'object', properties, required: Object.keys(properties).filter((name) => !optional.includes(name)) };
}

export function choice(values: readonly string[]): Schema {
  return { type: 'string', enum: [...values] };
}

export function listOf(items: Schema): Schema {
  return { type: 'array', items };
}

/** In OpenAPI 3.0 a reference cannot be made nullable, so a named schema is written out. */
export function nullable(schema: Schema): Schema {
  const own = typeof schema.$ref === 'string' ? namedSchemas[schema.$ref.split('/').at(-1)!]! : schema;
  return { ...own, nullable: true, ...(Array.isArray(own.enum) && { enum: [...(own.enum as string[]), null] }) };
}

export function pageSchema(item: Schema): Schema {
  return object({ data: listOf(item), nextCursor: nullable(text) });
}
