import { setTimeout as sleep } from 'node:timers/promises';

export const ROWS_PER_STEP = 500;
/** For a statement that has to look at all rows of a sale. */
export const SCAN_TIMEOUT_MS = 120_000;
// So MySQL spends a quarter of its time on this at most, and less when it is slow.
const REST_PER_WORK = 3;
const MAX_REST_MS = 5000;

/** Runs `step` until it says that nothing is left, with rests that leave MySQL to a live sale. */
export async function inSteps(step: () => Promise<boolean>): Promise<void> {
  for (;;) {
    const startedMs = performance.now();
    if (!(await step())) return;
    await sleep(Math.min((performance.now() - startedMs) * REST_PER_WORK, MAX_REST_MS));
  }
}

/** As `inSteps`, for a step that handles up to `size` rows after the one it is given, and returns them. */
export function inPages<Row>(size: number, step: (last?: Row) => Promise<Row[]>): Promise<void> {
  let last: Row | undefined;
  return inSteps(async () => {
    const rows = await step(last);
    last = rows.at(-1);
    return rows.length === size;
  });
}
