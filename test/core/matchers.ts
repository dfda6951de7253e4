export const AN_ID = expect.stringMatching(/^[1-9]\d{15,18}$/);
export const A_TIME = expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);

/** Well formed, and older than any order. */
export const UNKNOWN_ID = '4194304000000001';

export const REPLAYED = { 'idempotent-replayed': 'true' };

export function idsOf(resources: { id: string }[]): string[] {
  return resources.map(({ id }) => id);
}

export function items(...stocks: number[]) {
  return stocks.map((stock, index) => ({ sku: 'ABCDEF'[index], price: 100 * (index + 1), stock }));
}
