import { Injectable } from '@nestjs/common';
import { Database } from '../database/database.js';
import { Ledger } from '../ledger/ledger.js';
import type { PaymentRecord } from '../ledger/records/payment-record.js';
import type { Answer } from '../ledger/sale-store.js';
import { Gate } from '../orders/purchase/gate.js';
import { Unavailable } from '../runtime/unavailable.js';

export const REJECTED = new Unavailable('MySQL has rejected a payment; the audit lists it');

@Injectable()
export class Commits {
  constructor(
    private readonly ledger: Ledger,
    private readonly database: Database,
    private readonly gate: Gate,
  ) {}

  /** Waits until MySQL has all that a script did and saw. Gives those of its payments whose rows were parked instead. */
  async waitFor(answer: Answer, payments: PaymentRecord[], changes?: string): Promise<PaymentRecord[]> {
    if (answer.changeCount > 0) this.gate.noteChange(answer.saleId);
    if ((await this.ledger.untilStored(answer, changes)) || payments.length === 0) return [];
    const rows = await this.database.reserved.query<{ id: string; version: number }>(
      'SELECT id, version FROM payments WHERE id IN (?)',
      [payments.map(({ id }) => BigInt(id))],
    );
    const versions = new Map(rows.map(({ id, version }) => [id, version]));
    return payments.filter(({ id, version }) => (versions.get(id) ?? 0) < version);
  }
}
