import { Cluster, type Redis } from 'ioredis';
import { type Connection, createConnection, type RowDataPacket } from 'mysql2/promise';
import { parseRedisUrl } from '../../src/config/redis-target.js';
import { createRedis } from '../../src/redis/connect.js';
import type { Workspace } from './workspace.js';

export interface Work {
  /** Those inside scripts included. */
  redisCommands: number;
  redisScripts: number;
  mysqlTransactions: number;
  mysqlStatements: number;
}

/** Redis and MySQL as seen from outside the service. */
export class Stores {
  private constructor(
    /** The master of each shard. */
    readonly redisMasters: Redis[],
    private readonly mysql: Connection,
  ) {}

  static async connect(workspace: Workspace, redisUrl: string, databaseUrl: string): Promise<Stores> {
    const redis = createRedis(parseRedisUrl(redisUrl));
    workspace.defer(() => redis.disconnect());
    await redis.connect();
    const mysql = await createConnection({
      uri: databaseUrl,
      supportBigNumbers: true,
      bigNumberStrings: true,
      timezone: 'Z',
    });
    workspace.defer(() => mysql.end());
    return new Stores(redis instanceof Cluster ? redis.nodes('master') : [redis], mysql);
  }

  async query<Row>(sql: string, values: (string | number)[] = []): Promise<Row[]> {
    return (await this.mysql.query<RowDataPacket[]>(sql, values))[0] as Row[];
  }

  /** The sum, over all shards, of the numbers that the pattern's group finds in a section of INFO. */
  async redisInfo(section: string, pattern: RegExp): Promise<number> {
    const text = (await Promise.all(this.redisMasters.map((master) => master.info(section)))).join('\n');
    return [...text.matchAll(new RegExp(pattern, 'gm'))].reduce((sum, match) => sum + Number(match[1]), 0);
  }

  /** Call the result to learn what the servers have done since, for any client. */
  async meterWork(): Promise<() => Promise<Work>> {
    const before = await this.workSoFar();
    return async () => {
      const after = await this.workSoFar();
      return {
        redisCommands: after.redisCommands - before.redisCommands,
        redisScripts: after.redisScripts - before.redisScripts,
        mysqlTransactions: after.mysqlTransactions - before.mysqlTransactions,
        mysqlStatements: after.mysqlStatements - before.mysqlStatements,
      };
    };
  }

  private async workSoFar(): Promise<Work> {
    const mysqlStatus = async (name: string): Promise<number> =>
      Number((await this.query<{ Value: string }>('SHOW GLOBAL STATUS LIKE ?', [name]))[0]?.Value);
    return {
      redisCommands: await this.redisInfo('commandstats', /^cmdstat_[^:]+:calls=(\d+)/),
      redisScripts: await this.redisInfo('commandstats', /^cmdstat_eval\w*:calls=(\d+)/),
      mysqlTransactions: await mysqlStatus('Com_commit'),
      mysqlStatements: await mysqlStatus('Questions'),
    };
  }
}
