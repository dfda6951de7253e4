import type { Access, BuyerClient } from '../../../src/client/index.js';
import type { Memory } from './memory.js';
import { Poll, RETRY_MS } from './poll.js';
import type { SaleFeed } from './sale-feed.js';

// The shop may invite a buyer, or lift their ban.
const BARRED_MS = 60_000;

/** Asks from when this buyer may buy. In a sale that is open to all, it asks only once they have been refused. */
export class AccessCheck {
  hasGuessedTooOften = false;
  private answer?: { code: string; access: Access };
  private wasRefused = false;
  private readonly poll: Poll;

  constructor(
    private readonly client: BuyerClient,
    private readonly feed: SaleFeed,
    private readonly memory: Memory,
    private readonly onAnswer: (access?: Access) => void,
    signal: AbortSignal,
  ) {
    this.poll = new Poll(() => this.ask(), signal);
  }

  accessWith(code: string): Access | undefined {
    return this.answer?.code === code ? this.answer.access : undefined;
  }

  refresh(): void {
    this.poll.wake();
  }

  noteRefusal(): void {
    this.wasRefused = true;
    this.answer = undefined;
    this.refresh();
  }

  private async ask(): Promise<number> {
    const { sale, saleId } = this.feed;
    if (!sale || this.feed.status() === 'ended' || (sale.access.length === 0 && !this.wasRefused)) {
      this.answer = undefined;
      return Infinity;
    }
    const { code } = this.memory.kept;
    const result = await this.client.checkAccess(saleId, { code }).catch(() => undefined);
    this.hasGuessedTooOften = result?.status === 429 && code !== undefined;
    if (result?.ok) this.answer = { code: code ?? '', access: result.data };
    this.onAnswer(result?.ok ? result.data : undefined);
    if (result?.ok) return result.data.startsAt === null ? BARRED_MS : Infinity;
    return result?.status === 401 ? BARRED_MS : Math.max(RETRY_MS, (result?.retryAfterSeconds ?? 0) * 1000);
  }
}
