import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Argument, Command } from 'commander';
import { exitingTwoOnMisuse, runAndExit } from '../../load/support/workspace.js';
import { ClusterSet } from './cluster-set.js';
import { SentinelSet } from './sentinel-set.js';

// Long enough that a busy machine causes no failover.
const FAILURE_TIMEOUT_MS = 15_000;
const ROOT = join(import.meta.dirname, '../..');

const TOPOLOGIES = { sentinel: SentinelSet, cluster: ClusterSet };

const command = exitingTwoOnMisuse(new Command('npm run test:topology --'))
  .description('Starts a real Sentinel set or Cluster, and runs the end-to-end tests and the oversell scenario on it.')
  .addArgument(new Argument('<topology>').choices(Object.keys(TOPOLOGIES)))
  .argument('[tests...]', 'patterns of test files (default: all end-to-end tests)')
  .option('--no-tests', 'skip the tests')
  .option('--no-load', 'skip the oversell scenario')
  .parse();

const [name, ...patterns] = command.args as [keyof typeof TOPOLOGIES, ...string[]];
const options = command.opts<{ tests: boolean; load: boolean }>();

await runAndExit(async (workspace) => {
  const topology = new TOPOLOGIES[name](workspace.dir, FAILURE_TIMEOUT_MS);
  workspace.defer(() => topology.kill());
  const { url } = await topology.start();

  const passes = async (title: string, args: string[], env: NodeJS.ProcessEnv): Promise<boolean> => {
    // In a group of its own, so that an interrupt also reaches the processes that it has started.
    const child = spawn(process.execPath, args, {
      cwd: ROOT,
      detached: true,
      stdio: ['ignore', 1, 2],
      env: { ...process.env, ...env },
    });
    workspace.defer(() => (child.exitCode ?? child.signalCode) === null && process.kill(-child.pid!));
    const [code] = await once(child, 'exit');
    console.log(`${name}: ${title} ${code === 0 ? 'passed' : 'FAILED'}`);
    return code === 0;
  };
  const jest = ['node_modules/jest/bin/jest.js', ...patterns, '--selectProjects', 'e2e'];
  const oversell = ['--import=tsx', 'load/run.ts', 'oversell', '--instances', '2'];
  const results = [
    !options.tests || (await passes('the end-to-end tests', jest, { TEST_REDIS_URL: url })),
    !options.load || (await passes('the oversell scenario', oversell, { REDIS_URL: url, DATABASE_URL: '' })),
  ];
  return results.every(Boolean);
});
