import type { Books, History } from '../history.js';
import type { Report } from './common.js';

/** The store must have heard of each item's units once, and of the free ones' return if the sale has closed. */
export function stockMoves({ terms }: History, books: Books, report: Report): void {
  for (const { sku, stock = 0 } of terms.items) {
    const moves = books.moves.filter((move) => move.sku === sku);
    const counters = books.stock.find((row) => row.sku === sku);
    const isClosed = counters && moves.some(({ cause }) => cause === 'closed');
    const expected = stock - (isClosed ? counters.total - counters.reserved - counters.sold : 0);
    const sum = moves.reduce((units, { delta }) => units + delta, 0);
    if (sum !== expected) report('books', `the moves of ${sku} add up to ${sum}, but the sale has taken ${expected}`);
  }
}
