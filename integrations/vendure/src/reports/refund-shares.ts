import { sum } from '../sum.js';

/** A won line, with what Vendure charged for one unit. */
export interface ChargedLine {
  id: string;
  quantity: number;
  chargedPrice: number;
}

export interface SettledRefund {
  total: number;
  /** The lines that it names, won or not. */
  lines: ChargedLine[];
}

/**
 * How much of each won line's money has gone back, from 0 to 1. A refund that names lines is shared among those.
 * Any other counts only once the shop has `kept` less than the won lines cost, since it may be for shipping or other goods.
 */
export function refundShares(won: ChargedLine[], refunds: SettledRefund[], kept: number): Map<string, number> {
  const valueOf = ({ quantity, chargedPrice }: ChargedLine): number => quantity * chargedPrice;
  // Vendure rounds a unit's price and a line's total apart.
  const roundingOf = (lines: ChargedLine[]): number => sum(lines, ({ quantity }) => quantity - 1);
  const namedFor = (line: ChargedLine): number =>
    sum(refunds, ({ total, lines }) => {
      const named = sum(lines, valueOf);
      const part = total >= named - roundingOf(lines) ? 1 : total / named;
      return part * sum(lines, (one) => (one.id === line.id ? valueOf(one) : 0));
    });
  const leftOf = (line: ChargedLine): number => Math.max(0, valueOf(line) - namedFor(line));

  const left = sum(won, leftOf);
  const keptPart = left === 0 || (kept > 0 && kept >= left - roundingOf(won)) ? 1 : Math.max(0, kept) / left;
  return new Map(won.map((line) => [line.id, valueOf(line) && 1 - (leftOf(line) * keptPart) / valueOf(line)]));
}
