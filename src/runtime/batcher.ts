import type { Soon } from './soon.js';
import { Unavailable } from './unavailable.js';

// While one batch is worked on, the next is on its way. More would only make them smaller.
const BATCHES_AT_ONCE = 2;
// In the units of `sizeOf`.
const MAX_UNANSWERED = 16_384;

const TOO_MANY = new Unavailable('too many requests are waiting');

/**
 * Gives an output for each input, in order. If it stops short, after one at least, the rest come again.
 * An output may be a promise, such as one that waits for MySQL. The next batch does not wait for it.
 */
type Work<Input, Output> = (inputs: Input[], key: string) => Promise<Soon<Output>[]>;

interface Options<Input> {
  /** How much an input takes of `maxSize`, and of the bound on all that are unanswered. A whole number, by default 1. */
  sizeOf?: (input: Input) => number;
  /** Says when the calls that have gathered go on. Default: at the end of this turn of the event loop. */
  schedule?: (dispatch: () => void) => void;
}

interface Call<Input, Output> {
  input: Input;
  size: number;
  resolve: (output: Soon<Output>) => void;
  reject: (error: unknown) => void;
}

interface Queue<Input, Output> {
  waiting: Call<Input, Output>[];
  running: number;
  isScheduled: boolean;
}

/** Calls with one key that come in one turn of the event loop share a piece of work, which starts after all of them. */
export class Batcher<Input, Output> {
  private readonly queues = new Map<string, Queue<Input, Output>>();
  private unanswered = 0;

  constructor(
    private readonly maxSize: number,
    private readonly work: Work<Input, Output>,
    private readonly options: Options<Input> = {},
  ) {}

  add(input: Input, key = ''): Promise<Output> {
    if (this.unanswered >= MAX_UNANSWERED) return Promise.reject(TOO_MANY);
    let queue = this.queues.get(key);
    if (!queue) this.queues.set(key, (queue = { waiting: [], running: 0, isScheduled: false }));
    const size = this.options.sizeOf?.(input) ?? 1;
    this.unanswered += size;
    this.schedule(key, queue);
    return new Promise((resolve, reject) => queue.waiting.push({ input, size, resolve, reject }));
  }

  private schedule(key: string, queue: Queue<Input, Output>): void {
    if (queue.isScheduled) return;
    queue.isScheduled = true;
    const { schedule = setImmediate } = this.options;
    schedule(() => {
      queue.isScheduled = false;
      while (queue.waiting.length > 0 && queue.running < BATCHES_AT_ONCE) void this.runBatch(key, queue);
      if (queue.running === 0) this.queues.delete(key);
    });
  }

  private async runBatch(key: string, queue: Queue<Input, Output>): Promise<void> {
    const batch = this.takeBatch(queue);
    const inputs = batch.map(({ input }) => input);
    queue.running++;
    try {
      const outputs = await this.work(inputs, key);
      outputs.forEach((output, at) => batch[at]!.resolve(output));
      queue.waiting.unshift(...batch.splice(outputs.length));
      const pending = outputs.filter((output) => output instanceof Promise);
      void Promise.allSettled(pending).then(() => this.release(batch));
    } catch (error) {
      // Those behind would meet the same outage, and have waited as long already.
      const failed = error instanceof Unavailable ? [...batch, ...queue.waiting.splice(0)] : batch;
      for (const { reject } of failed) reject(error);
      this.release(failed);
    }
    queue.running--;
    this.schedule(key, queue);
  }

  private release(answered: Call<Input, Output>[]): void {
    for (const { size } of answered) this.unanswered -= size;
  }

  private takeBatch({ waiting }: Queue<Input, Output>): Call<Input, Output>[] {
    let count = 0;
    for (let size = 0; count < waiting.length && size < this.maxSize; count++) size += waiting[count]!.size;
    return waiting.splice(0, count);
  }
}

/**
 * Runs `work` once for all items with one key, and gives each item its own promise. So a batch can go on sale by sale,
 * and a sale that is slow or down holds up no other.
 */
export function inGroups<Item, Key, Output>(
  items: Item[],
  keyOf: (item: Item) => Key,
  work: (group: Item[], key: Key) => Promise<Soon<Output>[]>,
): Promise<Output>[] {
  const groups = new Map<Key, Item[]>();
  const places = items.map((item) => {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    return { key, at: groups.get(key)!.push(item) - 1 };
  });
  const outputs = new Map(Array.from(groups, ([key, group]) => [key, work(group, key)]));
  return places.map(({ key, at }) => outputs.get(key)!.then((all) => all[at]!));
}
