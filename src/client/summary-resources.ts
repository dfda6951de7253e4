/** Who came to a sale, and how it went for them. Counts of more than 1,024 people are estimates, except for the winners. */
export interface SaleSummary {
  /** Those who asked for a purchase, an entry or a ticket. */
  buyers: number;
  /** Those who got an order. */
  winners: number;
  /** Those who got none. */
  turnedAway: number;
  /** Winners who let each of their orders expire, or cancelled it. */
  lapsedWinners: number;
  /** By problem code, the commonest first. */
  refusals: { code: string; requests: number; buyers: number }[];
  /** `soldOutAt` is the first time that no unit was free. */
  items: { sku: string; wantedBy: number; soldOutAt: string | null }[];
  /** Up to 20. In a large crowd `requests` can be too low, but never too high. */
  busiest: { buyerId: string; requests: number }[];
}
