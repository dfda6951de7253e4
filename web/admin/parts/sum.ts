export function sum<Row>(rows: Row[], countOf: (row: Row) => number): number {
  return rows.reduce((total, row) => total + countOf(row), 0);
}
