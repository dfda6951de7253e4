import type { Action } from '../screen/model.js';

const GAP_MS = 1000;
const FINGER_PX = 32;

/**
 * A hurried buyer taps one spot again and again. Such a run of taps does one thing at most, whatever has come under the
 * finger meanwhile. No tap is dropped before that, so the first one after the start buys.
 */
export class Taps {
  private run?: { x: number; y: number; atMs: number; kind?: Action['kind']; isSpent?: boolean };

  /** For every click, also one that hits nothing. A key press has no spot. */
  note({ clientX: x, clientY: y, timeStamp: atMs, detail }: MouseEvent): void {
    const { run } = this;
    const goesOn = run && atMs - run.atMs < GAP_MS && Math.hypot(x - run.x, y - run.y) < FINGER_PX;
    this.run = detail === 0 ? undefined : { ...(goesOn && run), x, y, atMs };
  }

  /** Whether the latest tap may do this. */
  spendOn({ kind }: Action): boolean {
    const { run } = this;
    if (!run) return true;
    if (run.isSpent || (run.kind ?? kind) !== kind) return false;
    // These only lead to the button that the buyer is after.
    if (kind !== 'join' && kind !== 'point') Object.assign(run, { kind, isSpent: true });
    return true;
  }

  /** It did not succeed, so the same may be tried again. */
  refund(): void {
    if (this.run) this.run.isSpent = false;
  }
}
