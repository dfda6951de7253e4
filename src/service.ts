import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { INestApplicationContext } from '@nestjs/common';
import { appModule } from './app.module.js';
import type { Settings } from './config/settings.js';
import { connect } from './connections.js';
import { Readiness } from './health/readiness.js';
import { closeIdle, drain } from './http/server/drain.js';
import { createServer } from './http/server/server.js';
import { OpenApiController } from './openapi/openapi.controller.js';
import { claimRedisPrefix } from './prefix-owner.js';
import type { Log } from './runtime/log.js';
import { applyPostponedRefunds, migrateOpenSales } from './upgrade.js';

const BOOT_PATIENCE_MS = 15_000;
// The kernel lowers this to its own limit. Node's default of 511 resets connections when a crowd arrives.
const LISTEN_BACKLOG = 65_535;
const DRAIN_MS = 3000;
const FINISH_REQUESTS_MS = 10_000;

export interface Service {
  app: INestApplicationContext;
  url: string;
  /** Fails `/readyz`, finishes the running requests, and flushes. */
  stop(): Promise<void>;
}

/** One process of the service: it migrates, and then listens. */
export async function startService(settings: Settings, log: Log): Promise<Service> {
  const connections = await connect(settings, log, BOOT_PATIENCE_MS);
  const hasMigrated = await connections.database.migrate();
  await claimRedisPrefix(connections, settings);
  const app = await createServer(appModule(settings, log, connections), settings, log);
  app.get(OpenApiController).app = app;
  await app.init();
  if (hasMigrated) await migrateOpenSales(app);
  await applyPostponedRefunds(app);
  const fastify = app.getHttpAdapter().getInstance();
  await fastify.listen({ host: settings.host, port: settings.port, backlog: LISTEN_BACKLOG });

  const { address, port, family } = fastify.server.address() as AddressInfo;
  const host = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : family === 'IPv6' ? `[${address}]` : address;
  return {
    app,
    url: `http://${host}:${port}`,
    async stop() {
      app.get(Readiness).isStopping = true;
      await sleep(settings.shutdownDelaySeconds * 1000);
      const closingAll = setTimeout(() => fastify.server.closeAllConnections(), FINISH_REQUESTS_MS);
      await drain(fastify.server, DRAIN_MS);
      // A connection that was busy when the server closed would otherwise stay open until it has idled out.
      const closingIdle = setInterval(() => void closeIdle(fastify.server), 50);
      await app.close();
      clearInterval(closingIdle);
      clearTimeout(closingAll);
      await connections.close();
    },
  };
}
