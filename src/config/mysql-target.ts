import { readFileSync } from 'node:fs';

/** mysql2's `ssl` option. `profile` names one of its bundles of authorities. */
export interface MysqlTls {
  rejectUnauthorized?: boolean;
  verifyIdentity?: boolean;
  profile?: string;
  ca?: string;
  cert?: string;
  key?: string;
}

export interface MysqlTarget {
  host: string;
  port: number;
  username: string;
  password: string;
  database: string;
  tls?: MysqlTls;
  /** mysql2's other options. */
  options: Record<string, unknown>;
}

// All that mysql2 reads of `ssl`.
const SSL_FIELDS = [
  'rejectUnauthorized',
  'verifyIdentity',
  'ca',
  'cert',
  'ciphers',
  'crl',
  'ecdhCurve',
  'key',
  'maxVersion',
  'minVersion',
  'passphrase',
  'pfx',
  'secureOptions',
  'sigalgs',
];
const FILES: Record<string, 'ca' | 'cert' | 'key'> = { sslca: 'ca', sslcert: 'cert', sslkey: 'key' };
// mysql2 skips an option that it does not know, and would then talk in plain text.
const MAY_BE_TLS = /ssl|tls|cert|verify|encrypt|trust|(?<!in)secure|^ca(file|path)?$/;
const MODES = 'ssl-mode=VERIFY_IDENTITY, VERIFY_CA, REQUIRED or DISABLED';

export function parseMysqlUrl(text: string): MysqlTarget {
  const url = URL.parse(text);
  if (url?.protocol !== 'mysql:' || url.hostname === '' || url.pathname.length <= 1) {
    throw new Error('must look like mysql://user:password@host:port/database');
  }
  const options: Record<string, unknown> = {};
  let files: MysqlTls | undefined;
  let ssl: unknown;
  let mode: string | undefined;
  for (const [name, value] of url.searchParams) {
    const plain = plainOf(name);
    if (plain === 'ssl') ssl = jsonOrText(value);
    else if (plain === 'sslmode') mode = plainOf(value);
    else if (Object.hasOwn(FILES, plain)) files = { ...files, [FILES[plain]!]: readPem(name, value) };
    else if (MAY_BE_TLS.test(plain)) throw new Error(`has the unknown option ${name}. In its place, set ${MODES}`);
    else options[name] = jsonOrText(value);
  }
  const stated = sslOption(ssl);
  return {
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || 3306),
    username: decodeURIComponent(url.username),
    password: decodeURIComponent(url.password),
    database: decodeURIComponent(url.pathname.slice(1)),
    tls: tlsIn(mode, (stated ?? files) && { verifyIdentity: true, ...stated, ...files }),
    options,
  };
}

/** The modes are those of MySQL's own client. `REQUIRED` adds no check of the certificate, and takes none away. */
function tlsIn(mode: string | undefined, stated: MysqlTls | undefined): MysqlTls | undefined {
  switch (mode) {
    case undefined:
      return stated;
    case 'disabled':
    case 'disable':
      if (stated) throw new Error('turns TLS both on and off. Remove one of its ssl options');
      return undefined;
    case 'required':
    case 'require':
      return stated ?? { rejectUnauthorized: false };
    case 'verifyca':
      return { ...stated, rejectUnauthorized: true, verifyIdentity: false };
    case 'verifyidentity':
    case 'verifyfull':
      return { ...stated, rejectUnauthorized: true, verifyIdentity: true };
    default:
      throw new Error(`must have ${MODES}`);
  }
}

function sslOption(ssl: unknown): MysqlTls | undefined {
  if (!ssl) return undefined;
  if (ssl === true) return {};
  if (ssl === 'Amazon RDS') return { profile: ssl };
  if (typeof ssl === 'object' && Object.keys(ssl).every((field) => SSL_FIELDS.includes(field))) return ssl;
  throw new Error(`must have ssl=true, ssl=false, or as ssl a JSON object of ${SSL_FIELDS.join(', ')}`);
}

function readPem(option: string, path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw new Error(`must name a readable file as ${option}: ${(error as NodeJS.ErrnoException).code}`, {
      cause: error,
    });
  }
}

/** Consoles write `ssl-mode`, `sslmode`, `sslMode` and `ssl_mode`. */
function plainOf(word: string): string {
  return word.toLowerCase().replace(/[-_]/g, '');
}

/** As mysql2 reads a URL's query. */
function jsonOrText(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
