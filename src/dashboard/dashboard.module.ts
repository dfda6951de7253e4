import { join } from 'node:path';
import { fastifyStatic } from '@fastify/static';
import { Module, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { BUILT_DIR } from './built-pages.js';
import { ASSETS_PATH, DashboardController } from './dashboard.controller.js';

const STATIC_FILES = {
  // One route for each built file, so no request's path ever reaches the disk.
  wildcard: false,
  globIgnore: ['**/*.{gz,md,ts}'],
  preCompressed: true,
  decorateReply: false,
  acceptRanges: false,
};

/** Serves what `web` builds: the dashboard, and the widget at /widget.js. */
@Module({ controllers: [DashboardController] })
export class DashboardModule implements OnModuleInit {
  constructor(private readonly host: HttpAdapterHost) {}

  onModuleInit(): void {
    const instance = this.host.httpAdapter.getInstance<FastifyInstance>();
    void instance.register(fastifyStatic, {
      ...STATIC_FILES,
      root: join(BUILT_DIR, 'assets'),
      prefix: ASSETS_PATH,
      // A file's name holds the hash of its content, so it never needs asking for twice.
      maxAge: '1y',
      immutable: true,
      etag: false,
      lastModified: false,
    });
    void instance.register(fastifyStatic, {
      ...STATIC_FILES,
      root: join(BUILT_DIR, 'widget'),
      maxAge: '5m',
      // A page loads a module of another origin only with CORS. The script holds no data, so any page may.
      setHeaders: (reply) => void reply.header('access-control-allow-origin', '*'),
    });
  }
}
