import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { splitRecords } from '../../ledger/records/changes.js';
import { Ledger } from '../../ledger/ledger.js';
import { SALE, STOCK } from '../../ledger/records/records.js';
import { LEASE_MS, saleScript } from '../../ledger/sale-script.js';
import type { Answer } from '../../ledger/sale-store.js';
import { Log } from '../../runtime/log.js';
import { SingleFlight } from '../../runtime/single-flight.js';
import type { SaleStatus } from '../../sales/sale-status.js';
import { Sales } from '../../sales/sales.js';
import { definitionOf, type Lease } from './lease.js';
import { refusalOf } from './purchase.js';
import { WinnerFilter } from './winner-filter.js';

const MAX_LEASES = 1000;
// Early enough that a crowd never waits for a renewal.
const RENEW_AFTER_MS = 150;
const MIN_RENEWAL_GAP_MS = 20;

const LEASE = saleScript(import.meta.url, 'lease');

/** Holds a short lease on each sale that this process is asked about, so that it can refuse without asking Redis. */
@Injectable()
export class Gate {
  private readonly leases = new LRUCache<string, Lease>({ max: MAX_LEASES });
  /** Apart, so that requests for made-up ids cannot push out the winners of a real sale. */
  private readonly absences = new LRUCache<string, Lease>({ max: MAX_LEASES });
  private readonly renewals = new SingleFlight<Lease>();

  constructor(
    private readonly ledger: Ledger,
    private readonly sales: Sales,
    private readonly log: Log,
  ) {}

  /** The lease, if one is running. */
  current(saleId: string): Lease | undefined {
    const lease = this.leases.get(saleId) ?? this.absences.get(saleId);
    if (!lease) return undefined;
    const nowMs = performance.now();
    if (nowMs >= lease.untilMs) return undefined;
    if (nowMs - lease.askedAtMs > RENEW_AFTER_MS || isCatchingUp(lease)) this.renewAhead(saleId);
    return lease;
  }

  /** If Redis was slow, the new lease can be over when it comes. */
  renew(saleId: string): Promise<Lease> {
    return this.renewals.run(saleId, () => this.fetchLease(saleId));
  }

  /** A renewal that begins after this call. All who call within a moment share it. */
  renewSoon(saleId: string): Promise<Lease> {
    return this.renewals.runNext(saleId, () => this.fetchLease(saleId), MIN_RENEWAL_GAP_MS);
  }

  /** The buyer's next request should hear of their limit, also before a renewal has brought their name. */
  noteWinner(saleId: string, buyerId: string): void {
    const lease = this.leases.peek(saleId);
    if (lease?.hasAllWinners) lease.winners.add(buyerId);
  }

  /** Redis has refused what the lease let through, so a new lease may spare it the rest of the crowd. */
  noteSoldOut(saleId: string, sku: string): void {
    const lease = this.leases.peek(saleId);
    if (lease && !lease.soldOut.has(sku) && performance.now() - lease.askedAtMs > MIN_RENEWAL_GAP_MS)
      this.renewAhead(saleId);
  }

  /** After this process has changed an order, its own refusals should know of it. */
  noteChange(saleId: string): void {
    const lease = this.leases.peek(saleId);
    if (lease && lease.soldOut.size > 0) lease.untilMs = 0;
  }

  private async fetchLease(saleId: string): Promise<Lease> {
    const askedAtMs = performance.now();
    const old = this.leases.peek(saleId);
    const known = [
      old?.epoch ?? '',
      old?.definition?.sale.version ?? '',
      old?.winnerGroups ?? 0,
      old?.definition?.isSelective ? 1 : '',
      old?.mark ?? '',
    ];
    const answer = await this.ledger.run(saleId, LEASE, known);
    const lease = answer ? renewed(answer, askedAtMs, old) : await this.leaseOutsideRedis(saleId, askedAtMs);
    (lease.definition ? this.leases : this.absences).set(saleId, lease);
    (lease.definition ? this.absences : this.leases).delete(saleId);
    return lease;
  }

  private renewAhead(saleId: string): void {
    if (this.renewals.has(saleId)) return;
    this.renew(saleId).catch((error: unknown) => this.log.fault('renewing a lease', error, { saleId }));
  }

  private async leaseOutsideRedis(saleId: string, askedAtMs: number): Promise<Lease> {
    const closed = await this.sales.closed(saleId);
    return {
      askedAtMs,
      untilMs: askedAtMs + LEASE_MS,
      nowMs: closed?.nowMs ?? 0,
      epoch: 0,
      mark: '',
      definition: closed && definitionOf(closed.sale, closed.items),
      status: 'closed',
      soldOut: new Map(),
      winners: new WinnerFilter(),
      winnerGroups: 0,
      hasAllWinners: true,
    };
  }
}

function isCatchingUp(lease: Lease): boolean {
  return !lease.hasAllWinners && (lease.status !== 'live' || lease.soldOut.size > 0);
}

function renewed({ epoch, mark, nowMs, values }: Answer, askedAtMs: number, old?: Lease): Lease {
  const [status, lengthMs, sale, stock, soldOut, newWinners, winnerGroups, hasAllWinners] = values;
  // A verify may have rebuilt the list of winners, so it is read again from its start.
  const winners = old?.epoch === epoch ? old.winners : new WinnerFilter();
  for (const buyerId of splitRecords(newWinners)) winners.add(buyerId);
  const definition = sale
    ? definitionOf(
        SALE.decode(sale),
        splitRecords(stock).map((record) => STOCK.decode(record)),
      )
    : old?.definition;
  const nextEdgeMs = definition?.edgesMs.find((atMs) => atMs > nowMs) ?? Infinity;
  return {
    askedAtMs,
    // `nowMs` is rounded down, so a millisecond may be gone already.
    untilMs: askedAtMs + Math.min(Number(lengthMs), nextEdgeMs - nowMs) - 1,
    nowMs,
    epoch,
    mark,
    definition,
    status: status as SaleStatus,
    soldOut: new Map(
      splitRecords(soldOut).map((record) => {
        const [sku = '', mayReturn] = record.split('\t');
        return [sku, refusalOf('sold_out', mayReturn)];
      }),
    ),
    winners,
    winnerGroups: Number(winnerGroups),
    hasAllWinners: hasAllWinners === '1',
  };
}
