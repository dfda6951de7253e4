import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Dice } from './dice.js';
import type { Fault } from './faults.js';
import { type Outcome, playRound } from './round.js';
import type { Scoreboard } from './scoreboard.js';
import { ACK_SETTINGS, type Stage } from './stage.js';

const VIOLATIONS_SHOWN = 5;

export interface Campaign<Redis, Mysql> {
  faults: Fault<Redis, Mysql>[];
  stage: Stage;
  redis: Redis;
  mysql: Mysql;
  /** Gives the round's sale ids, if these names would put its sales out of the fault's reach. */
  place?: (names: string[]) => Promise<string[]>;
}

/** Each seed strikes every fault once, in an order of its own, on servers that live through all seeds. */
export async function runCampaign<Redis, Mysql>(
  { faults, stage, redis, mysql, place }: Campaign<Redis, Mysql>,
  seeds: number[],
  scoreboard: Scoreboard,
): Promise<boolean> {
  let isSound = true;
  const verdicts: Promise<void>[] = [];

  const fail = (seed: number, fault: string, lines: string[], evidence?: Outcome): void => {
    isSound = false;
    const dir = mkdtempSync(join(tmpdir(), 'flashsale-chaos-'));
    const logs = stage.shop.instances.flatMap((instance) => instance.logs).sort((a, b) => a.time - b.time);
    writeFileSync(join(dir, 'service.log'), logs.map((line) => `${JSON.stringify(line)}\n`).join(''));
    if (evidence) writeFileSync(join(dir, 'outcome.json'), JSON.stringify(evidence));
    const again = `npm run chaos -- --seed ${seed} --faults ${fault}`;
    console.error([`FAILED: seed ${seed}, ${fault}`, ...lines, `Evidence: ${dir}`, `Again: ${again}`].join('\n  '));
  };

  const judge = (seed: number, fault: string, outcome: Outcome): void => {
    scoreboard.add(fault, outcome);
    const lines = outcome.violations.map(({ kind, detail }) => `ORDER_ACK=${outcome.ack}, ${kind}: ${detail}`);
    if (lines.length > 0) fail(seed, fault, lines.slice(0, VIOLATIONS_SHOWN), outcome);
  };

  const playSeed = async (seed: number): Promise<boolean> => {
    for (const fault of new Dice(`${seed}`).shuffle(faults)) {
      const giveUp = (error: Error) => fail(seed, fault.name, [error.message]);
      const startedAtMs = Date.now();
      try {
        const names = ACK_SETTINGS.map((ack) => `${fault.name}-${seed}-${ack}`);
        const saleIds = (await place?.(names)) ?? names;
        const dice = new Dice(`${seed}/${fault.name}`);
        const outcomes = await playRound(fault, { stage, redis, mysql, saleIds, dice });
        verdicts.push(...outcomes.map((pending) => pending.then((it) => judge(seed, fault.name, it), giveUp)));
        console.error(`seed ${seed}: played ${fault.name} in ${Math.round((Date.now() - startedAtMs) / 1000)} s`);
      } catch (error) {
        giveUp(error as Error);
        // The servers are in no known state.
        return false;
      }
    }
    return true;
  };

  for (const seed of seeds) if (!(await playSeed(seed))) break;
  await Promise.all(verdicts);
  return isSound;
}
