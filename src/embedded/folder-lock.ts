import { randomBytes, randomInt } from 'node:crypto';
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { identify, isRunning } from './process-identity.js';

export interface Holder {
  pid: number;
  purpose: string;
}

export type LockAttempt = { kind: 'taken'; release: () => void } | { kind: 'busy'; holder: Holder };

const ATTEMPTS = 8;

/**
 * A lock that ends with its process, even after kill -9. Each contender leaves a claim and then looks for other live
 * ones, so two can never both win. Both can lose, hence the few tries at random moments.
 */
export async function tryLock(folder: string, purpose: string): Promise<LockAttempt> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const claim = [process.pid, identify(process.pid)?.birth, purpose, randomBytes(4).toString('hex')].join('.');
  const release = (): void => rmSync(join(folder, claim), { force: true });

  for (let attempt = 1; ; attempt++) {
    writeFileSync(join(folder, claim), '');
    const holder = findOtherHolder(folder, claim);
    if (!holder) return { kind: 'taken', release };
    release();
    if (attempt === ATTEMPTS) return { kind: 'busy', holder };
    await sleep(randomInt(5, 60));
  }
}

function findOtherHolder(folder: string, ownClaim: string): Holder | undefined {
  for (const claim of readdirSync(folder)) {
    if (claim === ownClaim) continue;
    const [pid, birth = '', purpose = ''] = claim.split('.');
    if (isRunning({ pid: Number(pid), birth })) return { pid: Number(pid), purpose };
    rmSync(join(folder, claim), { force: true });
  }
  return undefined;
}
