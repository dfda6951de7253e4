import cluster, { type Worker } from 'node:cluster';
import { once } from 'node:events';
import type { Environment } from '../config/environment.js';
import { relayMetrics } from '../metrics/process-relay.js';
import type { Log } from '../runtime/log.js';
import type { Started } from './announce.js';

const RESTART_AFTER_MS = 1000;

export function tellPrimary({ url, adminUrl, demoSaleId }: Started): void {
  process.send?.({ url, adminUrl, demoSaleId } satisfies Started);
}

/** Runs this command in `count` processes that share the ports, and replaces one that dies. */
export async function runProcesses(
  count: number,
  variables: Environment,
  log: Log,
): Promise<Started & { stop(): Promise<void> }> {
  const workers = new Set<Worker>();
  let isServing = false;
  relayMetrics();

  const fork = (): Promise<Started> => {
    const worker = cluster.fork(variables);
    workers.add(worker);
    return new Promise((resolve, reject) => {
      worker.on('message', (message: Started) => 'url' in message && resolve(message));
      worker.once('exit', (code, signal) => {
        workers.delete(worker);
        reject(new Error('a process ended before it could listen'));
        // Ctrl-C reaches every process at once, and one that was told to stop exits with 0.
        if (!isServing) return;
        if (code !== 0) log.error('a process ended, and is replaced', { code, signal });
        setTimeout(
          () => isServing && fork().catch((error: unknown) => log.fault('a restart', error)),
          RESTART_AFTER_MS,
        );
      });
    });
  };

  const stop = async (): Promise<void> => {
    isServing = false;
    const exits = [...workers].map((worker) => once(worker, 'exit'));
    for (const worker of workers) worker.process.kill('SIGTERM');
    await Promise.all(exits);
  };

  try {
    const [first] = await Promise.all(Array.from({ length: count }, fork));
    isServing = true;
    return { ...first!, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
