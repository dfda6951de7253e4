import assert from 'node:assert/strict';
import { join } from 'node:path';
import mysql from 'mysql2/promise';
import { startMysql } from '../../src/embedded/index.js';
import { OwnServer } from '../support/own-server.js';
import type { Topology } from './redis-node.js';
import { TcpProxy } from './tcp-proxy.js';

const PASSWORD = 'mysql-password-of-the-tests';
const CATCH_UP_SECONDS = 60;

const MYSQL = {
  position: 'SHOW BINARY LOG STATUS',
  waitFor: 'SELECT SOURCE_POS_WAIT(?, ?, ?) AS events',
  follow: `CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_USER = 'flashsale', SOURCE_PASSWORD = ?,
    SOURCE_PORT = ?, SOURCE_LOG_FILE = ?, SOURCE_LOG_POS = ?, GET_SOURCE_PUBLIC_KEY = 1`,
};
const MARIADB = {
  position: 'SHOW MASTER STATUS',
  waitFor: 'SELECT MASTER_POS_WAIT(?, ?, ?) AS events',
  follow: `CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_USER = 'flashsale', MASTER_PASSWORD = ?,
    MASTER_PORT = ?, MASTER_LOG_FILE = ?, MASTER_LOG_POS = ?`,
};

/** A primary and a replica, reached through two proxies so that some instances can be cut off alone. */
export class HostedMysql implements Topology {
  readonly nearSide = new TcpProxy();
  readonly farSide = new TcpProxy();
  private primary: OwnServer;
  private replica: OwnServer;
  private dialect = MYSQL;

  constructor(dir: string) {
    const node = (id: number) =>
      new OwnServer((options) => startMysql({ ...options, password: PASSWORD }), join(dir, `node-${id}`), [
        `--server-id=${id}`,
        '--log-bin=binlog',
        '--relay-log=relay',
      ]);
    [this.primary, this.replica] = [node(1), node(2)];
  }

  get url(): string {
    return this.nearSide.before(this.primary.url);
  }

  async start(): Promise<void> {
    await Promise.all([this.primary.start(), this.replica.start()]);
    await Promise.all([this.nearSide, this.farSide].map((proxy) => proxy.start(portOf(this.primary))));
    const [{ version }] = await ask(this.primary, 'SELECT VERSION() AS version');
    if (version.includes('MariaDB')) this.dialect = MARIADB;
    await ask(this.replica, 'SET GLOBAL read_only = 1');
    await this.replicate();
  }

  /** Promotes the replica once it has every commit. Open connections stay with the old primary, which is read-only. */
  async failOver(): Promise<void> {
    await ask(this.primary, 'SET GLOBAL read_only = 1');
    const [{ events }] = await ask(this.replica, this.dialect.waitFor, [...(await this.position()), CATCH_UP_SECONDS]);
    assert.ok(events !== null && events >= 0, 'The replica has not caught up');
    await ask(this.replica, 'STOP REPLICA');
    [this.primary, this.replica] = [this.replica, this.primary];
    await this.replicate();
    await ask(this.primary, 'SET GLOBAL read_only = 0');
    this.nearSide.target = this.farSide.target = portOf(this.primary);
  }

  async kill(): Promise<void> {
    this.nearSide.close();
    this.farSide.close();
    await Promise.all([this.primary.kill(), this.replica.kill()]);
  }

  /** Both must hold the same, with nobody writing. */
  private async replicate(): Promise<void> {
    await ask(this.replica, this.dialect.follow, [PASSWORD, portOf(this.primary), ...(await this.position())]);
    await ask(this.replica, 'START REPLICA');
  }

  private async position(): Promise<[file: string, offset: number]> {
    const [{ File, Position }] = await ask(this.primary, this.dialect.position);
    return [File, Number(Position)];
  }
}

function portOf({ url }: OwnServer): number {
  return Number(new URL(url).port);
}

async function ask({ url }: OwnServer, statement: string, values?: unknown[]): Promise<any> {
  const connection = await mysql.createConnection(url);
  const [rows] = await connection.query(statement, values).finally(() => connection.end());
  return rows;
}
