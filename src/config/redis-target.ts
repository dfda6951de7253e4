export interface HostAndPort {
  host: string;
  port: number;
}

interface Login {
  username?: string;
  password?: string;
  tls: boolean;
}

export type RedisTarget = Login &
  (
    | { kind: 'single'; node: HostAndPort; db: number }
    | { kind: 'sentinel'; sentinels: HostAndPort[]; masterName: string; sentinelPassword?: string; db: number }
    | { kind: 'cluster'; nodes: HostAndPort[] }
  );

const FORMS = 'must look like redis://host:port, rediss://…, redis+sentinel://h:p,h:p/name or redis+cluster://h:p,h:p';

// A list of hosts is not a URL that `new URL` can read.
const SHAPE = /^redis(s?)(?:\+(sentinel|cluster))?:\/\/(?:([^:@/]*)(?::(.*))?@)?([^/?@]+)(?:\/([^?]*))?(?:\?(.*))?$/;

export function parseRedisUrl(text: string): RedisTarget {
  const match = SHAPE.exec(text);
  if (!match) throw new Error(FORMS);
  const [, secure, topology, username, password, hosts = '', path = '', query] = match;
  const login: Login = { username: decode(username), password: decode(password), tls: secure === 's' };
  const nodes = hosts.split(',').map((host) => parseNode(host, topology === 'sentinel' ? 26379 : 6379));

  if (topology === 'cluster') {
    if (path !== '') throw new Error(FORMS);
    return { ...login, kind: 'cluster', nodes };
  }
  if (topology === 'sentinel') {
    const [masterName, db = ''] = path.split('/');
    if (!masterName) throw new Error(FORMS);
    const sentinelPassword = new URLSearchParams(query).get('sentinelPassword') ?? undefined;
    return { ...login, kind: 'sentinel', sentinels: nodes, masterName, sentinelPassword, db: parseDb(db) };
  }
  const [node] = nodes;
  if (!node || nodes.length > 1) throw new Error(FORMS);
  return { ...login, kind: 'single', node, db: parseDb(path) };
}

function decode(part: string | undefined): string | undefined {
  return part ? decodeURIComponent(part) : undefined;
}

function parseDb(text: string): number {
  if (!/^\d*$/.test(text)) throw new Error(FORMS);
  return Number(text);
}

function parseNode(text: string, defaultPort: number): HostAndPort {
  const url = URL.parse(`redis://${text}`);
  if (!url?.hostname) throw new Error(FORMS);
  return { host: url.hostname.replace(/^\[|\]$/g, ''), port: url.port ? Number(url.port) : defaultPort };
}
