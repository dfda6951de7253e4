import { join } from 'node:path';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { formatTable } from './support/figures.js';
import type { Scenario } from './support/scenario.js';
import { startControl, startProduct, type Target, useRunning } from './support/target.js';
import { discover, exitingTwoOnMisuse, runAndExit, wholeNumberUpTo, type Workspace } from './support/workspace.js';

const scenarios = await discover<Scenario>(join(import.meta.dirname, 'scenarios'));

const command = exitingTwoOnMisuse(new Command('npm run load --'))
  .description('Runs a k6 scenario, then checks Redis and MySQL. Exits 1 on any mismatch.')
  .addArgument(new Argument('<scenario>').choices([...scenarios.keys()]))
  .option('--instances <count>', 'instances to start, which share the buyers', wholeNumberUpTo(16), 1)
  .addOption(
    new Option('--url <url>', 'use a running service in place of starting one; repeat it for several instances')
      .argParser(addUrl)
      .conflicts(['instances', 'control']),
  )
  .option('--control', 'run oversell against a server that reads and writes stock in two steps, which must fail')
  .addHelpText(
    'after',
    [
      '\nScenarios:',
      ...[...scenarios].map(([name, { summary }]) => `  ${name.padEnd(12)}${summary}`),
      '\nRedis and MySQL are private and temporary, unless REDIS_URL or DATABASE_URL is set.',
      "--url needs the service's ADMIN_TOKEN and JWT_SECRET, or its DATA_DIR, and leaves an unlisted sale there.",
    ].join('\n'),
  )
  .parse();

const [name = ''] = command.args;
const options = command.opts<{ instances: number; url?: string[]; control?: boolean }>();
const scenario = scenarios.get(name) as Scenario;
if (options.control && name !== 'oversell') command.error('error: --control only runs the oversell scenario');

await runAndExit(async (workspace) => {
  const target = await reachTarget(workspace);
  const rows = await scenario.run(target);
  const mismatches = rows.filter(({ check }) => check && !check.holds).length;
  const cells = rows.map(({ label, seen, check }) =>
    check ? [label, seen, check.wanted, check.holds ? 'ok' : 'MISMATCH'] : [label, seen],
  );
  const subject = `${name}, ${target.urls.length} × ${options.control ? 'two-step control' : 'flashsale'}`;
  console.log(`\n${formatTable([[subject, 'seen', 'wanted', 'check'], ...cells])}\n`);
  console.log(mismatches === 0 ? 'The books balance.' : `FAILED: ${mismatches} of the checks found a mismatch.`);
  return mismatches === 0;
});

function reachTarget(workspace: Workspace): Promise<Target> {
  if (options.url) return useRunning(workspace, options.url);
  if (options.control) return startControl(workspace, options.instances);
  return startProduct(workspace, options.instances, scenario.settings);
}

function addUrl(text: string, earlier: string[] = []): string[] {
  if (!/^https?:$/.test(URL.parse(text)?.protocol ?? '')) throw new InvalidArgumentError('It must be an http(s) URL.');
  return [...earlier, text.replace(/\/+$/, '')];
}
