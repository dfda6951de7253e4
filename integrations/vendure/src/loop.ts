import { Logger } from '@vendure/core';
import { LOG } from './options.js';

const PAUSE_MS = 1000;

/** Repeats some work every second, one round at a time. A failure is logged once, until it changes or ends. */
export class Loop {
  private timer?: NodeJS.Timeout;
  private latest: Promise<void> = Promise.resolve();
  private isWaiting = false;
  private lastFailure?: string;

  constructor(
    private readonly activity: string,
    private readonly work: () => Promise<void>,
  ) {}

  get isRunning(): boolean {
    return this.timer !== undefined;
  }

  start(): void {
    this.timer = setInterval(() => void this.run(), PAUSE_MS);
  }

  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    await this.latest;
  }

  /** Resolves after a round that began after this call. */
  run(): Promise<void> {
    if (this.isWaiting) return this.latest;
    this.isWaiting = true;
    return (this.latest = this.latest.then(() => this.round()));
  }

  private async round(): Promise<void> {
    this.isWaiting = false;
    if (!this.isRunning) return;
    try {
      await this.work();
      this.lastFailure = undefined;
    } catch (error) {
      const { message } = error as Error;
      if (message !== this.lastFailure) Logger.error(`${this.activity} failed, and is tried again: ${message}`, LOG);
      this.lastFailure = message;
    }
  }
}
