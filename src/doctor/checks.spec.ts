import { migrations } from '../../migrations/index.js';
import type { Finding } from './check.js';
import { checkMachine } from './machine-checks.js';
import { checkMysql } from './mysql-checks.js';
import { checkRedis } from './redis-checks.js';

// What a real server cannot be made to say in a test. test/faults/doctor.spec.ts has the rest.

const concerns = (findings: Finding[]) =>
  findings.filter(({ severity }) => severity !== 'ok').map(({ code, severity }) => `${severity} ${code}`);

describe('the checks of Redis', () => {
  const config = { appendonly: 'yes', appendfsync: 'always', 'maxmemory-policy': 'noeviction' };
  const info = { redis_version: '7.0.15', role: 'master', used_memory: '1000', total_system_memory: '1000000000' };

  it.each([
    [{}, 1000, []],
    [{}, -1001, ['warning clock_skew']],
    [{ redis_version: '10.0.0' }, 0, []],
    [{ redis_version: '6.2.14' }, 0, ['danger redis_server']],
    [{ role: 'slave' }, 0, ['danger redis_server']],
    [{ aof_last_write_status: 'err' }, 0, ['danger redis_persistence']],
    [{ used_memory: '900000000' }, 0, ['warning redis_memory']],
  ])('judge %j with a skew of %d ms', (fields, skewMs, expected) => {
    expect(concerns(checkRedis({ info: { ...info, ...fields }, config, skewMs }, 'redis'))).toEqual(expected);
  });
});

describe('the checks of MySQL', () => {
  const variables = { innodb_flush_log_at_trx_commit: '1', max_allowed_packet: '16777216', max_connections: '151' };

  it.each([
    [{ log_bin: 'OFF', sync_binlog: '0' }, 1, []],
    [{ log_bin: 'ON', sync_binlog: '0' }, 1, ['danger mysql_flush']],
    [{ read_only: 'ON' }, 1, ['danger mysql_server']],
    [{ innodb_read_only: 'ON' }, 1, ['danger mysql_server']],
    [{ max_allowed_packet: '4194304' }, 1, ['warning mysql_packet']],
    [{}, 10, ['warning mysql_connections']],
  ])('judge %j for %d processes', (fields, processes, expected) => {
    const facts = {
      variables: { ...variables, ...fields },
      migrations: migrations.map(({ name }) => name),
      missingRights: [],
    };

    expect(concerns(checkMysql(facts, processes))).toEqual(expected);
  });
});

it('warns of low limits on this machine, and says nothing of those it cannot read', () => {
  expect(concerns(checkMachine({ openFiles: 1024, listenBacklog: 128 }))).toEqual([
    'warning open_files',
    'warning listen_backlog',
  ]);
  expect(concerns(checkMachine({ openFiles: 65_536, listenBacklog: 4096 }))).toEqual([]);
  expect(checkMachine({})).toEqual([]);
});
