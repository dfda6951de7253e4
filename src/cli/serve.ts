import cluster from 'node:cluster';
import { setFlagsFromString } from 'node:v8';
import { type Environment, readEnvironment } from '../config/environment.js';
import { type Role, Settings } from '../config/settings.js';
import { startEmbedded } from '../embedded/index.js';
import { Log } from '../runtime/log.js';
import { within } from '../runtime/within.js';
import { announce, type Started } from './announce.js';
import { runProcesses, tellPrimary } from './processes.js';

const STOP_TIMEOUT_MS = 25_000;
// With memory to spare, V8 lets garbage grow to three times the live heap. A long export would double the process.
const HEAP_GROWTH_PERCENT = 80;

export interface ServeOptions {
  role: Role;
  processes?: number;
  demo: boolean;
}

export interface Running extends Started {
  stop(): Promise<void>;
}

export async function serve({ role, processes, demo }: ServeOptions): Promise<number> {
  // Repeats are ignored: under npm, one Ctrl-C arrives twice.
  const told = new Promise<void>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
  const settingsOf = (environment: Environment): Settings => new Settings(environment, { role, demo });
  const given = settingsOf(readEnvironment());
  const log = new Log(given.logLevel);
  // Every fault of a request or a job is handled where it happens. One that slips through must not end the sale.
  process.on('unhandledRejection', (error) => log.fault('background work', error ?? new Error('no cause')));
  const stop = (running: Running): Promise<void> =>
    within(STOP_TIMEOUT_MS + given.shutdownDelaySeconds * 1000, 'stopping', running.stop());

  if (cluster.isWorker) {
    const running = await runHere(given, log);
    tellPrimary(running);
    await told;
    await stop(running);
    return 0;
  }

  const embedded = await startEmbedded(given, (line) => log.info(line));
  try {
    const settings = settingsOf({ ...given.environment, ...embedded.environment });
    const count = processes ?? settings.processes;
    const running = await (count > 1 ? runProcesses(count, embedded.environment, log) : runHere(settings, log));
    log.info('listening', { url: running.url, adminUrl: running.adminUrl, role, processes: count });
    announce(running, settings, { isTokenGenerated: given.adminToken === undefined });
    import('../doctor/examine.js')
      .then(({ warnOfSetUp }) => warnOfSetUp(settings, log))
      .catch((error: unknown) => log.fault('checking the set-up', error));

    const failure = await Promise.race([told, embedded.failed]);
    log.info('stopping');
    await stop(running);
    if (failure) throw failure;
    return 0;
  } finally {
    await embedded.stop();
  }
}

async function runHere(settings: Settings, log: Log): Promise<Running> {
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
  // Requests that waited for Redis would teach V8 to put later ones in the old generation, which slows every refusal.
  setFlagsFromString('--no-allocation-site-pretenuring');
  const { startService } = await import('../service.js');
  const service = await startService(settings, log);
  const { openDemoSale } = await import('../demo/demo-sale.js');
  const demoSaleId = settings.mode.demo ? await openDemoSale(service.app) : undefined;
  return { url: service.url, adminUrl: service.adminUrl, demoSaleId, stop: () => service.stop() };
}
