import { spawnSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command, InvalidArgumentError } from 'commander';
import { findPrograms } from '../../src/embedded/index.js';
import { ensureDataDir, inspectMysqld } from '../../src/embedded/mysql-install.js';
import { Buyers } from '../support/buyers.js';
import { newSecrets, say } from '../support/target.js';
import { discover, exitingTwoOnMisuse, runAndExit, wholeNumberUpTo, Workspace } from '../support/workspace.js';
import { Bench, type Measure, type Session } from './bench.js';
import { CONNECTIONS, Crowd } from './crowd.js';
import { Report } from './report.js';

interface Options {
  only?: string[];
  all?: boolean;
  rounds: number;
  seconds: number;
  timeout: number;
  profile?: boolean;
  json: string;
}

const measures = await discover<Measure>(join(import.meta.dirname, 'measures'));

const options = exitingTwoOnMisuse(new Command('npm run bench --'))
  .description('Measures the product against its baselines. Exits 1 if a run goes wrong, however slow or fast.')
  .option('--only <measures>', 'run only these, separated by commas', parseMeasures)
  .option('--all', 'also run those marked †')
  .option('--rounds <count>', 'interleaved rounds, of which the median counts', wholeNumberUpTo(99), 3)
  .option('--seconds <count>', 'length of each timed run', wholeNumberUpTo(60), 3)
  .option('--timeout <seconds>', 'when to give up on one measure', wholeNumberUpTo(86_400), 1800)
  .option('--profile', 'write a CPU profile of the product for each measure, which slows it')
  .option('--json <file>', 'where to write every figure', 'bench.json')
  .addHelpText('after', ['\nMeasures († not in the default run):', ...[...measures].map(describeMeasure)].join('\n'))
  .parse()
  .opts<Options>();

await runAndExit(async (workspace) => {
  if (process.platform !== 'linux') throw new Error('The benchmark needs Linux, where it reads CPU time from /proc.');
  if (spawnSync('cc', ['--version']).error)
    throw new Error('The benchmark needs a C compiler: sudo apt-get install gcc');
  const machine = await describeMachine();
  const { rounds, seconds } = options;
  const secrets = newSecrets();
  const buyers = new Buyers({ secret: secrets.JWT_SECRET });
  const profileDir = options.profile ? mkdtempSync(join(tmpdir(), 'flashsale-profiles-')) : undefined;
  const report = new Report();
  const crowd = new Crowd(workspace, buyers);
  const mysqlTemplate = await ensureDataDir(
    await inspectMysqld((await findPrograms(['mysqld'])).mysqld),
    workspace.dir,
  );
  const session = { rounds, seconds, profileDir, secrets, buyers, crowd, mysqlTemplate, report };

  const method = { connections: CONNECTIONS, rounds, seconds, profiled: profileDir !== undefined };

  const chosen = [...measures].filter(([, { onRequest }]) => options.all || !onRequest).map(([name]) => name);
  for (const name of options.only ?? chosen) {
    await runMeasure(session, name, workspace);
    const saved = { at: new Date(), machine, method, ...report.toJSON() };
    writeFileSync(options.json, `${JSON.stringify(saved, null, 2)}\n`);
  }

  console.log(`\n${Object.values(machine).join('; ')}\n\n${report.format()}\n`);
  console.log(`The figures are in ${options.json}.`);
  if (profileDir) console.log(`The profiles are in ${profileDir}.`);
  return !report.hasFaults;
});

/** A measure that breaks or hangs is a fault, and does not cost the figures of the others. */
async function runMeasure(session: Session, name: string, parent: Workspace): Promise<void> {
  const { summary, run } = measures.get(name) as Measure;
  say(`${name}: ${summary}`);
  const startedAt = performance.now();
  const workspace = new Workspace();
  parent.defer(() => workspace.close());
  const fail = ({ message }: Error): void => {
    say(`  failed: ${message}`);
    session.report.fault(name, message);
  };
  // What a broken measure leaves running fails when its servers stop, with nobody left to hear.
  process.on('uncaughtException', fail);
  try {
    await Promise.race([Bench.open(session, name, workspace).then(run), timeOut()]);
  } catch (error) {
    fail(error as Error);
  } finally {
    await workspace.close();
    process.off('uncaughtException', fail);
    say(`  took ${Math.round((performance.now() - startedAt) / 1000)} s`);
  }
}

async function timeOut(): Promise<never> {
  await sleep(options.timeout * 1000);
  throw new Error(`It had not ended after ${options.timeout} s`);
}

async function describeMachine(): Promise<Record<string, string>> {
  const programs = await findPrograms(['redis-server', 'mysqld'], say);
  const version = (program: string): string | undefined =>
    / (?:v=|Ver )([\d.]+(?:-MariaDB)?)/.exec(spawnSync(program, ['--version'], { encoding: 'utf8' }).stdout)?.[1];
  return {
    cpu: `${availableParallelism()} × ${cpus()[0]?.model}`,
    memory: `${Math.round(totalmem() / 2 ** 30)} GiB`,
    node: `Node ${process.versions.node}`,
    redis: `Redis ${version(programs['redis-server'])}`,
    mysql: `MySQL ${version(programs.mysqld)}`,
  };
}

function describeMeasure([name, { summary, onRequest }]: [string, Measure]): string {
  return `  ${onRequest ? '†' : ' '} ${name.padEnd(13)}${summary}`;
}

function parseMeasures(text: string): string[] {
  const names = text.split(',');
  if (names.every((name) => measures.has(name))) return names;
  throw new InvalidArgumentError(`The measures are ${[...measures.keys()].join(', ')}.`);
}
