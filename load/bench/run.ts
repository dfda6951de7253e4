import { spawnSync } from 'node:child_process';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { findPrograms } from '../../src/embedded/index.js';
import { ensureDataDir, inspectMysqld } from '../../src/embedded/mysql-install.js';
import { Buyers } from '../support/buyers.js';
import { newSecrets, say } from '../support/target.js';
import { discover, exitingTwoOnMisuse, runAndExit, wholeNumberUpTo, Workspace } from '../support/workspace.js';
import { Bench, type Measure, type Session } from './bench.js';
import { CONNECTIONS, Crowd } from './crowd.js';
import { Report } from './report.js';

const measures = await discover<Measure>(join(import.meta.dirname, 'measures'));

const options = exitingTwoOnMisuse(new Command('npm run bench --'))
  .description('Measures the product against its baselines and targets. Exits 1 on a missed target.')
  .option('--only <measures>', 'run only these, separated by commas', parseMeasures)
  .option('--core', 'run only the measures of a whole night, which take about five minutes')
  .option('--rounds <count>', 'interleaved rounds, of which the median counts', wholeNumberUpTo(99), 3)
  .option('--seconds <count>', 'length of each timed run', wholeNumberUpTo(60), 3)
  .option('--profile', 'write a CPU profile of the product for each measure, which slows it')
  .option('--json <file>', 'where to write every figure', 'bench.json')
  .addHelpText(
    'after',
    ['\nMeasures (* part of --core, † only with --only):', ...[...measures].map(describeMeasure)].join('\n'),
  )
  .parse()
  .opts<{ only?: string[]; core?: boolean; rounds: number; seconds: number; profile?: boolean; json: string }>();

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

  const usual = [...measures]
    .filter(([, { core, onRequest }]) => (options.core ? core : !onRequest))
    .map(([name]) => name);
  for (const name of options.only ?? usual) await runMeasure(session, name, workspace);

  const method = { connections: CONNECTIONS, rounds, seconds, profiled: profileDir !== undefined };
  writeFileSync(options.json, `${JSON.stringify({ at: new Date(), machine, method, ...report.toJSON() }, null, 2)}\n`);
  console.log(`\n${Object.values(machine).join('; ')}\n\n${report.format()}\n`);
  console.log(`${report.misses} missed. The figures are in ${options.json}.`);
  if (profileDir) console.log(`The profiles are in ${profileDir}.`);
  return report.misses === 0;
});

/** A measure that breaks is a miss, and does not cost the figures of the others. */
async function runMeasure(session: Session, name: string, parent: Workspace): Promise<void> {
  const { summary, run } = measures.get(name) as Measure;
  say(`${name}: ${summary}`);
  const startedAt = performance.now();
  const workspace = new Workspace();
  parent.defer(() => workspace.close());
  try {
    await run(await Bench.open(session, name, workspace));
  } catch (error) {
    session.report.atMost(`${name}: faults of the run`, 1, 0);
    session.report.note(`${name} broke off: ${(error as Error).message}`);
  } finally {
    await workspace.close();
    say(`  took ${Math.round((performance.now() - startedAt) / 1000)} s`);
  }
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

function describeMeasure([name, { summary, core, onRequest }]: [string, Measure]): string {
  return `  ${core ? '*' : onRequest ? '†' : ' '} ${name.padEnd(13)}${summary}`;
}

function parseMeasures(text: string): string[] {
  const names = text.split(',');
  if (names.every((name) => measures.has(name))) return names;
  throw new InvalidArgumentError(`The measures are ${[...measures.keys()].join(', ')}.`);
}
