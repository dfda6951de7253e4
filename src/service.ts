import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { INestApplicationContext } from '@nestjs/common';
import { appModule } from './app.module.js';
import type { Settings } from './config/settings.js';
import { connect } from './connections.js';
import { Pulse } from './expiry/pulse.js';
import { Readiness } from './health/readiness.js';
import { LoadShedder } from './http/crowd/load-shedder.js';
import { closeIdle, drain } from './http/server/drain.js';
import { listen, urlOf } from './http/server/listeners.js';
import { createServer } from './http/server/server.js';
import { OpenApiController } from './openapi/openapi.controller.js';
import { claimRedisPrefix } from './prefix-owner.js';
import type { Log } from './runtime/log.js';
import { applyPostponedRefunds, migrateOpenSales } from './upgrade.js';

const BOOT_PATIENCE_MS = 15_000;
const DRAIN_MS = 3000;
const FINISH_REQUESTS_MS = 10_000;

export interface Service {
  app: INestApplicationContext;
  url: string;
  /** Of `ADMIN_PORT`. */
  adminUrl?: string;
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
  const [main, admin] = await listen(fastify, settings, app.get(LoadShedder));
  const servers = admin ? [main, admin] : [main];
  if (settings.servesApi) await app.get(Pulse).signOn(servers.map((server) => server.address() as AddressInfo));

  return {
    app,
    url: urlOf(main),
    adminUrl: admin && urlOf(admin),
    async stop() {
      app.get(Readiness).isStopping = true;
      await sleep(settings.shutdownDelaySeconds * 1000);
      await app.get(Pulse).signOff();
      const closingAll = setTimeout(() => servers.forEach((each) => each.closeAllConnections()), FINISH_REQUESTS_MS);
      const adminClosed = admin && once(admin, 'close');
      await Promise.all(servers.map((server) => drain(server, DRAIN_MS)));
      // A connection that was busy when the server closed would otherwise stay open until it has idled out.
      const closingIdle = setInterval(() => servers.forEach((server) => void closeIdle(server)), 50);
      // Nest waits only for the requests of the main server.
      await adminClosed;
      await app.close();
      clearInterval(closingIdle);
      clearTimeout(closingAll);
      await connections.close();
    },
  };
}
