import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { Controller, Get, Header, type INestApplication, Param, Res } from '@nestjs/common';
import { ApiExcludeEndpoint, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { JSON_TYPE } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import { Problem } from '../http/problems/problem.js';
import { buildDocument } from './api-document.js';

// People paste the admin token into this page, so it may load nothing from another host, and send nothing to one.
const PAGE_POLICY =
  "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

const PAGE = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>flashsale API</title>
    <link rel="icon" href="data:," />
    <link rel="stylesheet" href="docs/swagger-ui.css" />
  </head>
  <body>
    <div id="reference"></div>
    <script src="docs/swagger-ui-bundle.js"></script>
    <script src="docs/start.js"></script>
  </body>
</html>
`;

const START =
  "SwaggerUIBundle({ url: 'openapi.json', dom_id: '#reference', deepLinking: true, validatorUrl: null });\n";

const ASSET_TYPES = new Map([
  ['swagger-ui.css', 'text/css; charset=utf-8'],
  ['swagger-ui-bundle.js', 'text/javascript; charset=utf-8'],
  ['start.js', 'text/javascript; charset=utf-8'],
]);

@ApiTags('Reference')
@Controller()
export class OpenApiController {
  /** Set at the boot, since Nest cannot inject the application itself. */
  app!: INestApplication;
  /** Built from the routes' decorators when it is first asked for. */
  private document?: Buffer;
  private readonly assets = new Map<string, Buffer>([['start.js', Buffer.from(START)]]);

  @Get('openapi.json')
  @Header('content-type', JSON_TYPE)
  @Operation({ id: 'getOpenApi', summary: 'This document', reply: { type: 'object', additionalProperties: true } })
  json(): Buffer {
    return (this.document ??= Buffer.from(JSON.stringify(buildDocument(this.app))));
  }

  @Get('docs')
  @ApiExcludeEndpoint()
  @Header('content-type', 'text/html; charset=utf-8')
  @Header('content-security-policy', PAGE_POLICY)
  page(): string {
    return PAGE;
  }

  @Get('docs/:file')
  @ApiExcludeEndpoint()
  async asset(@Param('file') file: string, @Res() reply: FastifyReply): Promise<void> {
    if (file === '') return reply.redirect('../docs');
    const type = ASSET_TYPES.get(file);
    if (!type) throw Problem.notFound('route');
    if (!this.assets.has(file)) {
      this.assets.set(file, await readFile(createRequire(import.meta.url).resolve(`swagger-ui-dist/${file}`)));
    }
    await reply.headers({ 'content-type': type, 'cache-control': 'public, max-age=3600' }).send(this.assets.get(file));
  }
}
