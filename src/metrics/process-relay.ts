import cluster, { type Worker } from 'node:cluster';

// Under `--processes N` a scrape reaches one process. It asks the primary, which asks them all.

const ANSWER_TIMEOUT_MS = 2000;

/** A process's figures, under a number that its replacement inherits, so that the label stays bounded. */
export interface Share<T> {
  slot: number;
  figures: T;
}

type Message =
  | { metrics: 'gather' | 'report'; id: number }
  | { metrics: 'reported'; id: number; figures: unknown }
  | { metrics: 'gathered'; id: number; shares: Share<unknown>[] };

// A process that has just died cannot be written to, and is simply left out.
const ignoreFailure = (): void => undefined;

/** Call in the primary, before it forks. */
export function relayMetrics(): void {
  const slots: (Worker | undefined)[] = [];
  const rounds = new Map<number, (worker: Worker, figures: unknown) => void>();
  let lastRound = 0;
  const send = (worker: Worker, message: Message): void => void worker.send(message, ignoreFailure);

  const gather = (asker: Worker, askedId: number): void => {
    const id = ++lastRound;
    const asked = slots.filter((worker) => worker !== undefined);
    const shares: Share<unknown>[] = [];
    const finish = (): void => {
      clearTimeout(timer);
      rounds.delete(id);
      send(asker, { metrics: 'gathered', id: askedId, shares });
    };
    const timer = setTimeout(finish, ANSWER_TIMEOUT_MS);
    rounds.set(id, (worker, figures) => {
      if (slots.includes(worker)) shares.push({ slot: slots.indexOf(worker), figures });
      if (shares.length === asked.length) finish();
    });
    for (const worker of asked) send(worker, { metrics: 'report', id });
  };

  cluster.on('listening', (worker) => {
    if (!slots.includes(worker)) slots[[...slots, undefined].indexOf(undefined)] = worker;
  });
  cluster.on('exit', (worker) => {
    if (slots.includes(worker)) slots[slots.indexOf(worker)] = undefined;
  });
  cluster.on('message', (worker, message: Message) => {
    if (message.metrics === 'gather') gather(worker, message.id);
    if (message.metrics === 'reported') rounds.get(message.id)?.(worker, message.figures);
  });
}

/** Offers this process's figures to the others, and gives the function that gathers everyone's. */
export function shareMetrics<T>(own: () => Promise<T>): () => Promise<Share<T>[]> {
  if (!cluster.isWorker) return async () => [{ slot: 0, figures: await own() }];

  const waiting = new Map<number, (shares: Share<T>[]) => void>();
  let lastId = 0;
  const send = (message: Message): void => void cluster.worker!.send(message, ignoreFailure);
  process.on('message', (message: Message) => {
    const { id } = message;
    if (message.metrics === 'report') void own().then((figures) => send({ metrics: 'reported', id, figures }));
    if (message.metrics === 'gathered') {
      waiting.get(id)?.(message.shares as Share<T>[]);
      waiting.delete(id);
    }
  });
  return () =>
    new Promise((resolve) => {
      waiting.set(++lastId, resolve);
      send({ metrics: 'gather', id: lastId });
    });
}
