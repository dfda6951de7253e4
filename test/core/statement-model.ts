/** The statement's rows of one payment, from what the shop has said of it. */
export class StatementModel {
  readonly rows: [kind: string, amount: number][];
  private refunded = 0;
  private dispute?: string;

  constructor(private readonly amount: number) {
    this.rows = [['payment', amount]];
  }

  refundTo(total: number): void {
    if (total > this.refunded) this.rows.push(['refund', this.refunded - total]);
    this.refunded = total;
  }

  /** Of the whole amount. */
  disputeIs(status: string): void {
    const hasMoney = this.dispute === undefined || this.dispute === 'won';
    const isTaken = hasMoney && (status !== 'won' || this.dispute === undefined);
    if (isTaken) this.rows.push(['chargeback', -this.amount]);
    if (status === 'won' && this.dispute !== 'won') this.rows.push(['chargeback_reversed', this.amount]);
    this.dispute = status;
  }
}
