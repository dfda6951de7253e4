import { sleep } from 'k6';
import http from 'k6/http';
import type { Options } from 'k6/options';
import { aheadOf, type Curve, lotOf, pollSecondsOf, waitSecondsOf } from '../../src/client/places.ts';
import { buyerCount, currentBuyer, plan, post } from './crowd.ts';

interface Room {
  key: string | null;
  front: number;
  curve: Curve;
  turnout: number;
  admitPerSecond: number;
  passSeconds: number;
}

// The first buyers are scripts. They join again and again, and then ask for a pass without waiting for their turn.
const SCRIPTS = Number(__ENV.SCRIPTS);
const TRIES = Number(__ENV.TRIES);
const SCRIPT_PAUSE_SECONDS = 0.5;
const LEAD_MS = 3000;
const PATH = `/v1/sales/${plan.saleId}`;
const IS_JOINING = __ENV.STEP === 'join';

export const options: Options = {
  scenarios: { crowd: { executor: 'per-vu-iterations', vus: buyerCount, iterations: 1 } },
};

/** Runs once every virtual user is ready, so that the start waits for k6. */
export function setup(): void {
  if (IS_JOINING) return;
  const body = JSON.stringify({ startsAt: new Date(Date.now() + LEAD_MS) });
  const headers = { Authorization: `Bearer ${plan.adminToken}`, 'Content-Type': 'application/json' };
  const { status } = http.patch(`${plan.urls[0]}/v1/admin/sales/${plan.saleId}`, body, { headers });
  if (status !== 200) throw new Error(`Starting the sale got ${status}`);
}

export default function (): void {
  const isScript = __VU <= SCRIPTS;
  if (IS_JOINING) {
    for (let left = isScript ? TRIES : 1; left > 0; left--) post('join', `${PATH}/room/tickets`, {});
    return;
  }
  sleep(LEAD_MS / 1000 + (isScript ? 0 : Math.random()));
  if (!isScript) waitForTurn();
  for (;;) {
    const given = post('pass', `${PATH}/room/passes`, { ticket: currentBuyer().ticket });
    if (given) return void post('buy', `${PATH}/orders`, { sku: plan.sku, pass: given.pass });
    sleep(isScript ? SCRIPT_PAUSE_SECONDS : 1);
  }
}

/** As `waitForPass` does. */
function waitForTurn(): void {
  for (;;) {
    const reply = http.get(`${plan.urls[__VU % plan.urls.length]}${PATH}/room`);
    const room = reply.status === 200 ? (reply.json() as unknown as Room) : undefined;
    let seconds = 1;
    if (room?.key) {
      const place = lotOf(room.key, currentBuyer().id);
      if (place < room.front) return;
      seconds = pollSecondsOf(waitSecondsOf(aheadOf(room.curve, place), room) ?? 0, room.passSeconds);
    }
    sleep(seconds * (0.7 + 0.6 * Math.random()));
  }
}
