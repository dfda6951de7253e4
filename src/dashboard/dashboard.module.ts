import { join } from 'node:path';
import { fastifyStatic } from '@fastify/static';
import { Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { BUILT_DIR } from './built-pages.js';
import { ASSETS_PATH, DashboardController } from './dashboard.controller.js';

@Module({ controllers: [DashboardController] })
export class DashboardModule implements OnModuleInit {
  constructor(private readonly host: HttpAdapterHost) {}

  onModuleInit(): void {
    void this.host.httpAdapter.getInstance<FastifyInstance>().register(fastifyStatic, {
      root: join(BUILT_DIR, 'assets'),
      prefix: ASSETS_PATH,
      // One route for each built file, so no request's path ever reaches the disk.
      wildcard: false,
      globIgnore: ['*.gz'],
      preCompressed: true,
      decorateReply: false,
      // A file's name holds the hash of its content, so it never needs asking for twice.
      maxAge: '1y',
      immutable: true,
      etag: false,
      lastModified: false,
      acceptRanges: false,
    });
  }
}
