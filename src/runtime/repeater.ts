import type { Log } from './log.js';

/** Runs background work again and again, with a pause between runs. A failed run is logged and the next one follows. */
export class Repeater {
  private timer?: NodeJS.Timeout;
  private running?: Promise<void>;
  private isStopped = false;

  constructor(
    private readonly what: string,
    private readonly pauseMs: number,
    private readonly log: Log,
    private readonly work: () => Promise<unknown>,
  ) {}

  start(): void {
    this.running = this.work()
      .catch((error: unknown) => this.log.fault(this.what, error))
      .then(() => {
        if (!this.isStopped) this.timer = setTimeout(() => this.start(), this.pauseMs);
      });
  }

  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    await this.running;
  }
}
