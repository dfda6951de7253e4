import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { LEASE_MS } from '../ledger/sale-script.js';
import { FreshCache } from '../runtime/fresh-cache.js';
import type { Sales } from '../sales/sales.js';

/** A crowd's time in one sale. It ends when that closes, since a real sale may then take the id. */
export class Stay {
  private readonly ending = new AbortController();
  // A removal keeps the id taken for several leases after the close.
  private readonly looks = new FreshCache<boolean>(LEASE_MS, 1);

  constructor(
    private readonly sales: Sales,
    private readonly saleId: string,
    private readonly saleCreatedAt: number,
  ) {
    setMaxListeners(0, this.ending.signal);
  }

  get isOver(): boolean {
    return this.ending.signal.aborted;
  }

  end(): void {
    this.ending.abort();
  }

  /** A simulated buyer's pause before each step. It throws once the stay is over. */
  async wait(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.ending.signal });
    if (!(await this.looks.get(this.saleId, () => this.isOpen()))) this.end();
    this.ending.signal.throwIfAborted();
  }

  private async isOpen(): Promise<boolean> {
    const state = await this.sales.find(this.saleId);
    return state?.reading !== undefined && state.sale.createdAt === this.saleCreatedAt;
  }
}
