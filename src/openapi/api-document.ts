import { createRequire } from 'node:module';
import type { INestApplication } from '@nestjs/common';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { namedSchemas } from '../http/schemas.js';
import { addExamples } from './examples.js';
import { completeOperation, type DeclaredOperation } from './operations.js';
import { problemSchemas } from './problem-schemas.js';

const INTRODUCTION = `Decides who gets a unit, holds the unit until payment, and tells the shop.

- Every id is a string. Money is an integer count of the currency's minor unit, beside an ISO 4217 \`currency\`.
- A time in a request is RFC 3339 with \`Z\` or an offset. Replies use UTC with milliseconds.
- A field or query parameter that a route does not know is a 400, except in the query of a public route.
- Replies may gain fields, and statuses, reasons, codes and event types may gain values.
- Errors are \`application/problem+json\` with a stable \`code\`. A 4xx reply changed nothing.

The examples work on the demo, \`flashsale serve --demo\`. **Authorize** says where its tokens come from.`;

const BUYER_TOKEN =
  "A JWT that the shop's own login signs for a buyer. On the demo, run `POST /v1/demo/guests` and paste its `token`.";
const ADMIN_TOKEN =
  'The setting `ADMIN_TOKEN`, or a key from `POST /v1/admin/keys`. Without that setting, the demo prints a token as it starts.';

export function buildDocument(app: INestApplication): OpenAPIObject {
  const { version, license } = createRequire(import.meta.url)('flashsale/package.json') as Record<string, string>;
  const base = new DocumentBuilder()
    .setTitle('flashsale')
    .setDescription(INTRODUCTION)
    .setVersion(version!)
    .setLicense(license!, `https://opensource.org/license/${license}`)
    .addServer('/')
    .addBearerAuth({ type: 'http', description: BUYER_TOKEN }, 'buyer')
    .addBearerAuth({ type: 'http', bearerFormat: 'opaque', description: ADMIN_TOKEN }, 'admin')
    .build();
  const document = SwaggerModule.createDocument(app, base, { autoTagControllers: false });

  const tags = new Set<string>();
  const routes = new Map<string, DeclaredOperation>();
  for (const [path, methods] of Object.entries(document.paths)) {
    const operations = methods as Record<string, DeclaredOperation>;
    for (const [method, declared] of Object.entries(operations)) {
      Object.assign(operations, { [method]: completeOperation(method, path, declared) });
      routes.set(`${method.toUpperCase()} ${path}`, operations[method]!);
      for (const tag of declared.tags ?? []) tags.add(tag);
    }
  }
  addExamples(routes);
  const isAdmin = (tag: string): number => Number(tag.startsWith('Admin'));
  document.tags = [...tags].sort((a, b) => isAdmin(a) - isAdmin(b)).map((name) => ({ name }));

  const schemas = (document.components!.schemas ??= {});
  for (const [name, schema] of Object.entries({ ...namedSchemas, ...problemSchemas() })) {
    if (name in schemas) throw new Error(`a request and a reply share the schema name ${name}`);
    schemas[name] = schema;
  }
  return document;
}
