import assert from 'node:assert/strict';
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findFreePort } from '../../src/embedded/free-port.js';
import { findPrograms } from '../../src/embedded/programs.js';
import { until } from './until.js';

const ALERTS = join(import.meta.dirname, '../../ops/alerts.yml');

export interface Series {
  labels: Record<string, string>;
  value: number;
}

/** A real Prometheus with ops/alerts.yml, set up as docs/monitoring.md says, but scraping and judging each second. */
export class Prometheus {
  private url = '';
  private dir?: string;
  private child?: ChildProcess;
  private exited?: Promise<unknown>;

  async start(instances: { url: string }[], token: string): Promise<void> {
    const { prometheus } = await findPrograms(['prometheus']);
    const scrape = {
      job_name: 'flashsale',
      scrape_interval: '1s',
      authorization: { credentials: token },
      static_configs: [{ targets: instances.map(({ url }) => new URL(url).host) }],
    };
    this.dir = mkdtempSync(join(tmpdir(), 'flashsale-prometheus-'));
    writeFileSync(join(this.dir, 'alerts.yml'), readFileSync(ALERTS, 'utf8').replace(/interval: \w+/, 'interval: 1s'));
    writeFileSync(
      join(this.dir, 'prometheus.yml'),
      JSON.stringify({ rule_files: ['alerts.yml'], scrape_configs: [scrape] }),
    );

    const address = `127.0.0.1:${await findFreePort()}`;
    const args = ['--config.file=prometheus.yml', `--web.listen-address=${address}`, '--log.level=error'];
    this.child = spawn(prometheus, args, { cwd: this.dir, stdio: ['ignore', 'ignore', 'inherit'] });
    this.exited = once(this.child, 'exit');
    this.url = `http://${address}`;
    await until(async () => {
      assert.equal(this.child!.exitCode, null, 'Prometheus has exited');
      return (await this.query('up == 1')).length === instances.length;
    }, 60_000);
  }

  /** The `data` of a reply of its HTTP API. */
  async get(path: string, parameters: Record<string, string> = {}): Promise<any> {
    const reply = await fetch(`${this.url}/api/v1/${path}?${new URLSearchParams(parameters).toString()}`);
    const { data, error }: any = await reply.json();
    assert.ok(reply.ok, `${error} in ${JSON.stringify(parameters)}`);
    return data;
  }

  async query(query: string): Promise<Series[]> {
    const { result } = await this.get('query', { query });
    return result.map(({ metric, value }: any) => ({ labels: metric, value: Number(value[1]) }));
  }

  async stop(): Promise<void> {
    this.child?.kill();
    await this.exited;
    if (this.dir) rmSync(this.dir, { recursive: true, force: true });
  }
}
