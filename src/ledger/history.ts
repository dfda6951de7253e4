/**
 * A point in a sale's history. A Redis that has lost writes uses sequence numbers again, even within an epoch, so each
 * entry of the outbox has a mark that no other history gives it. Before the first entry the mark is ''.
 */
export interface Position {
  epoch: number;
  seq: number;
  mark: string;
}
