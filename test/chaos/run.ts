import { randomInt } from 'node:crypto';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { exitingTwoOnMisuse, runAndExit, wholeNumberUpTo } from '../../load/support/workspace.js';
import { startMysql } from '../../src/embedded/index.js';
import { Slots } from '../../src/runtime/slots.js';
import { OwnServer } from '../support/own-server.js';
import { ClusterSet } from '../topology/cluster-set.js';
import { HostedMysql } from '../topology/hosted-mysql.js';
import { HostedRedis } from '../topology/hosted-redis.js';
import { RedisNode, type Topology } from '../topology/redis-node.js';
import { SentinelSet } from '../topology/sentinel-set.js';
import { type Campaign, runCampaign } from './campaign.js';
import { CLUSTER_FAULTS, HOSTED_FAULTS, SENTINEL_FAULTS, SINGLE_FAULTS } from './faults.js';
import { Scoreboard } from './scoreboard.js';
import { type Cast, Stage } from './stage.js';

const SENTINEL_DOWN_AFTER_MS = 1500;
const CLUSTER_NODE_TIMEOUT_MS = 2000;
// Starved of CPU, a campaign would time the machine and not the recovery.
const CAMPAIGNS_AT_ONCE = Math.max(1, Math.floor(availableParallelism() / 2));
const ALL_FAULTS = [...SINGLE_FAULTS, ...SENTINEL_FAULTS, ...CLUSTER_FAULTS, ...HOSTED_FAULTS].map(({ name }) => name);

const SHORT_FAULTS = ['kill-worker', 'kill-redis', 'flushall', 'old-snapshot'];

const options = exitingTwoOnMisuse(new Command('npm run chaos --'))
  .description('Strikes real processes with one fault after another, and checks every reply against MySQL.')
  .option('--seed <n>', 'the first seed (default: a random one)', wholeNumberUpTo(1e9))
  .option('--seeds <count>', 'how many seeds to run, counting up', wholeNumberUpTo(1000), 3)
  .option('--faults <names>', `some of ${ALL_FAULTS.join(', ')}, joined by commas`, faultNames)
  .option(
    '--at-once <count>',
    'how many of the four sets of servers to run side by side',
    wholeNumberUpTo(4),
    CAMPAIGNS_AT_ONCE,
  )
  .addOption(new Option('--short', 'one seed of a few faults that need only one Redis, as in CI').conflicts('seeds'))
  .parse()
  .opts<{ seed?: number; seeds: number; atOnce: number; faults?: string[]; short?: boolean }>();

const { seed: firstSeed = randomInt(1, 1e6), faults: chosen = options.short ? SHORT_FAULTS : ALL_FAULTS } = options;
const seeds = Array.from({ length: options.short ? 1 : options.seeds }, (_, n) => firstSeed + n);

await runAndExit(async (workspace) => {
  console.error(seeds.length > 1 ? `Seeds ${firstSeed} to ${seeds.at(-1)}` : `Seed ${firstSeed}`);
  const scoreboard = new Scoreboard();
  const printScores = () => console.log(`\n${scoreboard.format(ALL_FAULTS.filter((name) => chosen.includes(name)))}\n`);
  process.once('SIGINT', printScores);
  const folder = (name: string) => join(workspace.dir, name);

  const turns = new Slots(options.atOnce);
  const oneMysql = (name: string) => new OwnServer(startMysql, folder(`mysql-${name}`));

  async function campaign<Redis extends Topology, Mysql extends Topology>(
    plan: Omit<Campaign<Redis, Mysql>, 'stage'>,
    castOf: (redis: Redis, mysql: Mysql) => Cast,
  ): Promise<boolean> {
    const { redis, mysql } = plan;
    const faults = plan.faults.filter(({ name }) => chosen.includes(name));
    if (faults.length === 0) return true;
    return turns.run(async () => {
      workspace.defer(() => redis.kill());
      workspace.defer(() => mysql.kill());
      await Promise.all([mysql.start(), redis.start()]);
      const stage = new Stage(castOf(redis, mysql), mysql.url);
      workspace.defer(() => stage.close());
      await stage.open();
      const isSound = await runCampaign({ ...plan, faults, stage }, seeds, scoreboard);
      // The other campaigns can use the cores.
      const failure = await stage.close().catch((error: Error) => error);
      if (failure) console.error(`FAILED: ${failure.message}`);
      await Promise.all([mysql.kill(), redis.kill()]);
      return isSound && !failure;
    });
  }

  const sentinels = new SentinelSet(folder('sentinel'), SENTINEL_DOWN_AFTER_MS);
  const cluster = new ClusterSet(folder('cluster'), CLUSTER_NODE_TIMEOUT_MS);
  const results = await Promise.all([
    campaign(
      { faults: SINGLE_FAULTS, redis: new RedisNode(folder('redis')), mysql: oneMysql('single') },
      ({ url }) => ({
        sites: [{ redisUrl: url }, { redisUrl: url }],
        workers: 2,
      }),
    ),
    campaign({ faults: SENTINEL_FAULTS, redis: sentinels, mysql: oneMysql('sentinel') }, ({ url, farSideUrl }) => ({
      sites: [{ redisUrl: url }, { redisUrl: farSideUrl }],
      workers: 0,
    })),
    campaign(
      {
        faults: CLUSTER_FAULTS,
        redis: cluster,
        mysql: oneMysql('cluster'),
        place: (names) => onOneShard(cluster, names),
      },
      ({ url }) => ({ sites: [{ redisUrl: url }], workers: 0 }),
    ),
    campaign(
      {
        faults: HOSTED_FAULTS,
        redis: new HostedRedis(folder('hosted')),
        mysql: new HostedMysql(folder('mysql-hosted')),
      },
      ({ url }, { farSide }) => ({
        sites: [{ redisUrl: url }, { redisUrl: url, mysqlPort: farSide.port }],
        workers: 0,
      }),
    ),
  ]);

  const isSound = results.every(Boolean);
  printScores();
  console.log(isSound ? 'Every promise held.' : 'FAILED: see the seeds above.');
  return isSound;
});

async function onOneShard(cluster: ClusterSet, [first = '', ...others]: string[]): Promise<string[]> {
  const shard = await cluster.shardOf(first);
  const moved = others.map(async (name) => {
    for (let n = 0; ; n++) if ((await cluster.shardOf(`${name}-${n}`)) === shard) return `${name}-${n}`;
  });
  return [first, ...(await Promise.all(moved))];
}

function faultNames(text: string): string[] {
  const names = text.split(',');
  const unknown = names.find((name) => !ALL_FAULTS.includes(name));
  if (unknown !== undefined) throw new InvalidArgumentError(`There is no fault "${unknown}".`);
  return names;
}
