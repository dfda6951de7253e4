import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { appendFileSync, closeSync, fsyncSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { promisify } from 'node:util';
import { SKU } from '../support/admin.js';
import type { Buyers } from '../support/buyers.js';
import type { Workspace } from '../support/workspace.js';

export const CONNECTIONS = 256;

export interface Load {
  url: string;
  saleId: string;
  /** `buy` unless given. */
  action?: 'buy' | 'read';
  /** The run ends at whichever of these two comes first. */
  seconds?: number;
  count?: number;
  /** Requests a second. By default each connection sends as soon as it has its reply. */
  rate?: number;
  connections?: number;
}

export interface WrkResult {
  sent: number;
  statuses: Record<number, number>;
  /** Those without Retry-After. */
  bare503s: number;
  socketErrors: number;
  /** From the first request to the last reply. */
  seconds: number;
  /** On the clock of `performance.now`. */
  lastReplyAtMs: number;
  p50Ms: number;
  p99Ms: number;
  cpuSeconds: number;
}

// A timed run that uses up its tokens just ends early, and its rate still holds.
const TOKENS_PER_SECOND = 80_000;
const TOKENS_PER_WRITE = 10_000;
const LONGEST_RUN_SECONDS = 900;
const LAST_REPLY_SECONDS = 30;

/** Runs wrk with tokens and retry keys made beforehand, none of which is ever sent twice. */
export class Wrk {
  private readonly file: string;
  private recordBytes = 0;
  private made = 0;
  private used = 0;

  constructor(
    private readonly workspace: Workspace,
    private readonly buyers: Buyers,
  ) {
    this.file = join(workspace.dir, 'tokens');
    appendFileSync(this.file, '');
  }

  /** `run` does this too. Call it first where the time or the CPU that it takes would spoil a measure. */
  async prepare(load: Load): Promise<void> {
    if (load.action === 'read') return;
    const descriptor = openSync(this.file, 'a');
    for (; this.made < this.used + countOf(load); this.made += TOKENS_PER_WRITE) {
      const records = this.buyers
        .take(TOKENS_PER_WRITE)
        .map(({ token }) => `${token}\r\nIdempotency-Key: ${randomUUID()}`);
      this.recordBytes = records[0]?.length ?? 0;
      appendFileSync(descriptor, records.join(''));
      await yieldToEvents();
    }
    // Now, or the servers' own syncs would pay for it during the run.
    fsyncSync(descriptor);
    closeSync(descriptor);
  }

  async run(load: Load): Promise<WrkResult> {
    await this.prepare(load);
    const { seconds = LONGEST_RUN_SECONDS, rate = 0, connections = CONNECTIONS } = load;
    const recordBytes = load.action === 'read' ? 0 : this.recordBytes;
    const running = promisify(execFile)('wrk', [
      '--threads=1',
      `--connections=${connections}`,
      `--duration=${Math.ceil(seconds) + LAST_REPLY_SECONDS}`,
      `--timeout=${LAST_REPLY_SECONDS}`,
      `--script=${join(import.meta.dirname, 'requests.lua')}`,
      load.url,
      '--',
      ...requestAroundRecord(load),
      this.file,
      ...[this.used * recordBytes, recordBytes, seconds, countOf(load), rate, settleMs(connections)].map(String),
    ]);
    this.workspace.defer(() => running.child.kill('SIGKILL'));
    const lastLine = (await running).stdout.trim().split('\n').at(-1) ?? '';
    const { secondsAgo, ...result } = JSON.parse(lastLine) as Omit<WrkResult, 'lastReplyAtMs'> & { secondsAgo: number };
    if (recordBytes > 0) this.used += result.sent;
    return { ...result, lastReplyAtMs: performance.now() - secondsAgo * 1000 };
  }
}

/** How long wrk leaves its connections idle, for the server to accept them all. */
export function settleMs(connections: number): number {
  return Math.ceil(100 + connections / 3);
}

function countOf({ count, seconds = 1, rate = TOKENS_PER_SECOND }: Load): number {
  return count ?? Math.ceil(seconds * rate);
}

function requestAroundRecord({ url, saleId, action }: Load): [head: string, tail: string] {
  const start = `HTTP/1.1\r\nHost: ${new URL(url).host}\r\n`;
  if (action === 'read') return [`GET /v1/sales/${saleId} ${start}`, '\r\n'];
  const body = JSON.stringify({ sku: SKU, quantity: 1 });
  return [
    `POST /v1/sales/${saleId}/orders ${start}Content-Type: application/json\r\nAuthorization: Bearer `,
    `\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
  ];
}
