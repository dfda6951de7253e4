import { queries } from '../../shared/mount.js';
import { path, Refusal, request } from '../api/requests.js';
import type { Sale } from '../api/types.js';
import { saleChanges } from './sale-changes.js';

interface Edit<Result> {
  /** The sale as the operator saw it. */
  basis: Sale;
  send: (ifMatch: string | undefined) => Promise<Result>;
  /** Brings the form up to date. It gives a result if all that was sent is so already, as after a lost reply. */
  onStale: (latest: Sale) => Result | undefined | Promise<Result | undefined>;
}

/** Sends an edit that the service refuses if the sale is no longer `basis`. That refusal says what has changed. */
export async function sendEdit<Result>(edit: Edit<Result>): Promise<Result> {
  const { basis, send, onStale } = edit;
  const salePath = path`/sales/${basis.id}`;
  try {
    const result = await send(basis.etag);
    // The next edit starts from this one.
    await queries.invalidateQueries({ queryKey: [salePath] });
    return result;
  } catch (error) {
    if (!(error instanceof Refusal && error.code === 'stale')) throw error;
    const latest = await request<Sale>('GET', salePath);
    error.changes = saleChanges(basis, latest);
    // A pause changes the ETag, and nothing that a form holds.
    if (error.changes.length === 0 && latest.etag !== basis.etag) return sendEdit({ ...edit, basis: latest });
    const result = await onStale(latest);
    if (result === undefined) throw error;
    return result;
  }
}
