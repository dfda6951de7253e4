/**
 * A point in a sale's history. A Redis that has lost writes uses sequence numbers again, even within an epoch, so each
 * entry of the outbox has a mark that no other history gives it. The mark is '' where release 84c760e wrote last.
 */
export interface Position {
  epoch: number;
  seq: number;
  mark: string;
}

/** For two marks of one sequence number. Where either is missing, the number alone decides. */
export function marksAgree(one: string, other: string): boolean {
  return one === other || one === '' || other === '';
}
