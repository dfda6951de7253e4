import { Injectable } from '@nestjs/common';
import { Bans } from '../bans/bans.js';
import { Database } from '../database/database.js';
import { Ledger } from '../ledger/ledger.js';
import { PAYMENT, type PaymentRecord } from '../ledger/records/payment-record.js';
import { ORDER } from '../ledger/records/records.js';
import { saleScript } from '../ledger/sale-script.js';
import type { Answer } from '../ledger/sale-store.js';
import { Gate } from '../orders/purchase/gate.js';
import { Batcher } from '../runtime/batcher.js';
import { Unavailable } from '../runtime/unavailable.js';
import { type Money, newPayment, PAYMENTS_PER_BATCH, type PaymentOutcome, repeatKind } from './settlement.js';

const PAY = saleScript(import.meta.url, 'pay');

interface Decision {
  /** A line of the script's answer. */
  result: string;
  /** Of its whole batch. */
  stored: Promise<boolean>;
}

/** Payments of open sales. Those that arrive together share one script and one commit. */
@Injectable()
export class OpenPayments {
  private readonly decisions = new Batcher(PAYMENTS_PER_BATCH, (lines: string[], saleId) => this.decide(saleId, lines));
  private readonly versions = new Batcher(4 * PAYMENTS_PER_BATCH, (ids: string[]) => this.storedVersions(ids));

  constructor(
    private readonly ledger: Ledger,
    private readonly database: Database,
    private readonly gate: Gate,
    private readonly bans: Bans,
  ) {}

  /** Undefined if the sale has closed. */
  async record(saleId: string, id: string, money: Money, banFlag = ''): Promise<PaymentOutcome | undefined> {
    const flags = (money.isOneTotal ? 't' : '') + (money.isLive ? 'l' : '') + banFlag;
    const decision = await this.decisions.add(`${flags}\t${PAYMENT.encode(newPayment(id, money, 0))}`, saleId);
    if (!decision) return undefined;
    // Repeats wait too, since one that only Redis knows can still be lost.
    const isWhole = await decision.stored;
    const buyerId = /^ask_ban\r(.*)$/s.exec(decision.result)?.[1];
    if (buyerId !== undefined) return this.record(saleId, id, money, this.bans.has(buyerId) ? 'b' : 'n');
    const [outcome, paymentRecord, orderRecord] = decision.result.split('\r');
    if (outcome === 'no_order') throw new Unavailable('the order was found, and then was gone from Redis');
    const payment = PAYMENT.decode(paymentRecord!);
    if (!isWhole) await this.readBack(payment);
    const kind = outcome === 'recorded' ? outcome : repeatKind(payment, money);
    return { kind, saleId, payment, order: ORDER.decode(orderRecord!) };
  }

  /** For a script that changed or read this payment. */
  async untilCommitted(answer: Answer, payment: PaymentRecord): Promise<void> {
    if (!(await this.untilStored(answer))) await this.readBack(payment);
  }

  private async decide(saleId: string, lines: string[]): Promise<(Decision | undefined)[]> {
    const answer = await this.ledger.run(saleId, PAY, [lines.join('\n')], 'caller');
    if (!answer) return lines.map(() => undefined);
    const [results, changes] = answer.values;
    const stored = this.untilStored(answer, changes);
    return results!.split('\n').map((result) => ({ result, stored }));
  }

  private untilStored(answer: Answer, changes?: string): Promise<boolean> {
    if (answer.changeCount > 0) this.gate.noteChange(answer.saleId);
    return this.ledger.untilStored(answer, changes);
  }

  /** Its row may have been parked. */
  private async readBack({ id, version }: PaymentRecord): Promise<void> {
    if ((await this.versions.add(id)) < version) {
      throw new Unavailable('MySQL has rejected a payment; the audit lists it');
    }
  }

  private async storedVersions(ids: string[]): Promise<number[]> {
    const rows = await this.database.reserved.query<{ id: string; version: number }>(
      'SELECT id, version FROM payments WHERE id IN (?)',
      [ids.map(BigInt)],
    );
    const versions = new Map(rows.map(({ id, version }) => [id, version]));
    return ids.map((id) => versions.get(id) ?? 0);
  }
}
