import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { type AddressInfo, connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer, type Server } from 'node:tls';
import { makeCertificate } from '../support/certificates.js';
import { type Env, until, useShop } from '../support/index.js';
import { REDIS_PASSWORD, RedisNode } from '../topology/redis-node.js';

const dir = mkdtempSync(join(tmpdir(), 'flashsale-tls-'));
const forName = makeCertificate(dir, 'name', 'DNS:localhost');
const forAddress = makeCertificate(dir, 'address', 'IP:127.0.0.1');
const forOther = makeCertificate(dir, 'other', 'DNS:other.example');
const shop = useShop({
  instances: 0,
  ownMysql: [`--ssl-cert=${forName.cert}`, `--ssl-key=${forName.key}`, '--general-log', '--log-output=TABLE'],
});
const endpoints: Server[] = [];
const nodes: RedisNode[] = [];

afterAll(async () => {
  for (const endpoint of endpoints) endpoint.close();
  await Promise.all(nodes.map((node) => node.kill()));
  rmSync(dir, { recursive: true });
});

/** What `doctor` says of a server: `ok`, or why it cannot be used. */
async function verdictOn(code: string, env: Env, trusted = forName): Promise<string> {
  const { stdout } = await shop.cli(['doctor', '--json'], { NODE_EXTRA_CA_CERTS: trusted.cert, ...env });
  const { severity, detail } = JSON.parse(stdout).checks.find((check: any) => check.code === code);
  return severity === 'ok' ? severity : detail;
}

describe('MySQL', () => {
  const urlWith = (hostname: string, search: string) =>
    Object.assign(new URL(shop.env.DATABASE_URL!), { hostname, search, username: 'tls_only', password: 'secret' }).href;
  const verdict = (host: string, query: string, trusted = forName) =>
    verdictOn('mysql_server', { DATABASE_URL: urlWith(host, query) }, trusted);

  beforeAll(async () => {
    await shop.sql("CREATE USER tls_only IDENTIFIED BY 'secret' REQUIRE SSL");
    await shop.sql(`GRANT ALL ON ${shop.database}.* TO tls_only`);
  });

  it('is reached over TLS with a URL as a console gives it, and locks under the usual name without MD5()', async () => {
    const instance = await shop.addInstance({ env: { DATABASE_URL: urlWith('127.0.0.1', 'ssl-mode=REQUIRED') } });
    await shop.buy(await shop.openSale());
    await instance.stop();

    const locks = await shop.sql("SELECT argument FROM mysql.general_log WHERE argument LIKE 'SELECT GET_LOCK%'");
    expect(locks[0].argument).toContain(createHash('md5').update(`${shop.database}:migrations`).digest('hex'));
  });

  it('is trusted for the host that its certificate names, or for any if the URL says so', async () => {
    expect(await verdict('localhost', 'ssl=true')).toBe('ok');
    expect(await verdict('127.0.0.1', `ssl-mode=VERIFY_CA&ssl-ca=${forName.cert}`, forOther)).toBe('ok');
  });

  it('is refused for another host, with what to change', async () => {
    expect(await verdict('127.0.0.1', 'ssl=true')).toMatch(/certificate.*127\.0\.0\.1.*ssl-mode=VERIFY_CA/);
  });

  it('is refused under an unknown authority, with what to change', async () => {
    expect(await verdict('localhost', 'ssl-mode=VERIFY_IDENTITY', forOther)).toMatch(/certificate.*ssl-ca=/);
  });
});

describe('Redis behind TLS', () => {
  /** Like a host's front door. With a name it routes by SNI, and hangs up on a client that asks for no name or another. */
  async function endpointFor(node: RedisNode, { cert, key } = forName, name?: string): Promise<number> {
    const server = createServer({ cert: readFileSync(cert), key: readFileSync(key) }, (socket) => {
      if (name && socket.servername !== name) socket.destroy();
      else pipeline(socket, connect(node.port, '127.0.0.1'), socket, () => {});
    });
    endpoints.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as AddressInfo).port;
  }

  async function startNode(title: string, args: string[] = []): Promise<RedisNode> {
    nodes.push(await new RedisNode(join(dir, title), args).start());
    return nodes.at(-1)!;
  }

  const verdict = (scheme: string, port: number, trusted = forName, path = '') =>
    verdictOn('redis_server', { REDIS_URL: `${scheme}://:${REDIS_PASSWORD}@localhost:${port}${path}` }, trusted);

  let single: RedisNode, cluster: RedisNode;
  beforeAll(async () => {
    single = await startNode('single');
    cluster = await startNode('cluster', [
      '--cluster-enabled',
      'yes',
      '--cluster-announce-ip',
      '127.0.0.1',
      '--cluster-announce-hostname',
      'localhost',
    ]);
    await cluster.call('CLUSTER', 'ADDSLOTSRANGE', 0, 16_383);
    await until(async () => (await cluster.call('CLUSTER', 'INFO')).includes('cluster_state:ok'));
  });

  async function announce(port: number, by: string): Promise<void> {
    await cluster.call('CONFIG', 'SET', 'cluster-announce-port', port, 'cluster-preferred-endpoint-type', by);
  }

  it('is asked for by name', async () => {
    expect(await verdict('rediss', await endpointFor(single, forName, 'localhost'))).toBe('ok');
  });

  it.each(['hostname', 'ip'])('sells from a Cluster that announces its nodes by %s', async (by) => {
    const port = await endpointFor(cluster, forName, 'localhost');
    await announce(port, by);
    const REDIS_URL = `rediss+cluster://:${REDIS_PASSWORD}@localhost:${port}`;
    const instance = await shop.addInstance({ env: { REDIS_URL, NODE_EXTRA_CA_CERTS: forName.cert } });

    expect(await shop.buy(await shop.openSale())).toMatchObject({ status: 'pending_payment' });
    await instance.stop();
  });

  it('takes a Cluster whose certificates name only addresses', async () => {
    const port = await endpointFor(cluster, forAddress);
    await announce(port, 'ip');

    expect(await verdict('rediss+cluster', port, forAddress)).toBe('ok');
  });

  it('is asked for by name through Sentinel', async () => {
    const sentinel = new RedisNode(join(dir, 'sentinel'), ['--sentinel']);
    nodes.push(await sentinel.start());
    await sentinel.call('SENTINEL', 'MONITOR', 'main', '127.0.0.1', await endpointFor(single, forName, 'localhost'), 2);
    const port = await endpointFor(sentinel, forName, 'localhost');

    expect(await verdict('rediss+sentinel', port, forName, `/main?sentinelPassword=${REDIS_PASSWORD}`)).toBe('ok');
  });

  it.each(['rediss', 'rediss+cluster'])('names a certificate for another host, with %s', async (scheme) => {
    expect(await verdict(scheme, await endpointFor(cluster, forOther), forOther)).toMatch(
      /certificate.*other\.example/,
    );
  });
});
