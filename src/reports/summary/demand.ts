import type { PurchaseResult } from '../../orders/purchase/purchase-replies.js';
import type { Asker } from '../../room/join-requests.js';
import { hashOfBuyer, PeopleCount } from './people-count.js';

// Only made-up SKUs, or an outage of MySQL, can fill these.
const MAX_SKUS = 5000;
const MAX_BUYERS = 100_000;

export type RequestResult = PurchaseResult | 'joined';

/** Some requests, and the people who made them. */
export class Tally {
  requests = 0;
  readonly people = new PeopleCount();

  add(hash: number | undefined): void {
    this.requests++;
    if (hash !== undefined) this.people.add(hash);
  }
}

/** The requests for one sale that a process has answered, and MySQL does not have yet. */
export class Demand {
  /** On the clock of `performance.now`. */
  readonly sinceMs = performance.now();
  readonly buyers = new Tally();
  /** Those whose purchase made an order. A line's orders are made without a request. */
  readonly winners = new Tally();
  readonly byRefusal = new Map<string, Tally>();
  readonly bySku = new Map<string, Tally>();
  readonly requestsByBuyer = new Map<string, number>();

  count(result: RequestResult, { buyerId, items }: Asker): void {
    const hash = buyerId === undefined ? undefined : hashOfBuyer(buyerId);
    this.buyers.add(hash);
    if (result === 'created' || result === 'replayed') this.winners.add(hash);
    else if (result !== 'joined') tallyIn(this.byRefusal, result).add(hash);
    if (items && result !== 'not_found') {
      for (const { sku } of items) {
        if (this.bySku.size < MAX_SKUS || this.bySku.has(sku)) tallyIn(this.bySku, sku).add(hash);
      }
    }
    if (buyerId === undefined) return;
    const requests = this.requestsByBuyer.get(buyerId) ?? 0;
    if (requests > 0 || this.requestsByBuyer.size < MAX_BUYERS) this.requestsByBuyer.set(buyerId, requests + 1);
  }

  /** They still count as one person, under another hash. */
  erase(hash: number, newHash: number): void {
    for (const { people } of [this.buyers, this.winners, ...this.byRefusal.values(), ...this.bySku.values()])
      people.replace(hash, newHash);
    for (const buyerId of this.requestsByBuyer.keys())
      if (hashOfBuyer(buyerId) === hash) this.requestsByBuyer.delete(buyerId);
  }
}

function tallyIn(tallies: Map<string, Tally>, name: string): Tally {
  let tally = tallies.get(name);
  if (!tally) tallies.set(name, (tally = new Tally()));
  return tally;
}
