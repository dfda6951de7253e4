import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { findPrograms } from '../../src/embedded/index.js';
import { SKU } from './admin.js';
import type { Buyer } from './buyers.js';
import { PROJECT_DIR } from './processes.js';
import { say, type Target } from './target.js';

/** One request of a k6 script, as `post` in load/k6/crowd.ts logs it. */
export interface Reply {
  step: string;
  buyerId: string;
  /** 0 if no reply came. */
  status: number;
  /** The resource's status, the problem's code, or the network error. */
  outcome: string;
  id?: string;
  /** Of a cart. */
  orderIds?: string[];
  ticket?: string;
  expiresAt?: string;
  ms: number;
}

export interface Crowd {
  /** The name of a file in load/k6. */
  script: string;
  saleId: string;
  buyers: Buyer[];
  /** Further values for the script's `__ENV`. */
  env?: Record<string, string>;
}

const SHOWN_ERROR_CHARS = 2000;
// k6 shares the cores with the service, and by default spends about a quarter of its time collecting garbage.
const SPARE_GARBAGE_COLLECTION = { GOGC: 'off', GOMEMLIMIT: String(Math.min(3 * 2 ** 30, Math.floor(totalmem() / 2))) };

export async function runK6(target: Target, { script, saleId, buyers, env }: Crowd): Promise<Reply[]> {
  const { k6 } = await findPrograms(['k6'], say);
  const dir = mkdtempSync(join(target.workspace.dir, 'k6-'));
  const [buyersFile, repliesFile] = [join(dir, 'buyers.json'), join(dir, 'replies.jsonl')];
  writeFileSync(buyersFile, JSON.stringify(buyers));
  const plan = { urls: target.urls, saleId, sku: SKU, adminToken: target.admin.token };

  say(`Sending ${buyers.length.toLocaleString('en-US')} buyers`);
  const quiet = [
    '--quiet',
    '--no-usage-report',
    '--no-summary',
    '--address=',
    '--log-format=raw',
    '--system-tags=status',
  ];
  const child = spawn(k6, ['run', ...quiet, `--console-output=${repliesFile}`, join(PROJECT_DIR, 'load/k6', script)], {
    // Every virtual user gets a copy of the environment, so it is kept small.
    env: { ...env, ...SPARE_GARBAGE_COLLECTION, HOME: dir, PLAN: JSON.stringify(plan), BUYERS_FILE: buyersFile },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  target.workspace.defer(() => child.kill('SIGKILL'));
  const [errors, [code, signal]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  if (code !== 0) throw new Error(`k6 failed (${signal ?? code}):\n${errors.slice(-SHOWN_ERROR_CHARS)}`);
  if (errors)
    say(
      [...new Set(errors.trim().split('\n'))]
        .map((line) => `k6: ${line}`)
        .join('\n')
        .slice(0, SHOWN_ERROR_CHARS),
    );

  const lines = readFileSync(repliesFile, 'utf8').split('\n').filter(Boolean);
  return lines.map((line) => JSON.parse(line) as Reply);
}
