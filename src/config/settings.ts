import { resolve } from 'node:path';
import { type Environment, readVariable, SettingError } from './environment.js';
import { parseMysqlUrl } from './mysql-target.js';
import * as parse from './parsers.js';
import { parseRedisUrl, type RedisTarget } from './redis-target.js';

export type Role = 'all' | 'api' | 'worker';

export interface RunMode {
  role: Role;
  demo: boolean;
}

export interface LoginSettings {
  secret?: string;
  /** Accepted too, also beside a public key or a key set. */
  secondarySecret?: string;
  secretEncoding: 'utf8' | 'base64';
  secretAlgorithm: 'HS256' | 'HS384' | 'HS512';
  publicKey?: string;
  jwksUrl?: string;
  buyerClaim: string;
  issuer?: string;
  audience?: string;
  audienceClaim: string;
  leewaySeconds: number;
}

export interface RoomSettings {
  /** Without it, one is generated and kept in MySQL. */
  secret?: string;
  secondarySecret?: string;
}

export interface CaptchaSettings {
  verifyUrl: string;
  secret: string;
  siteKey: string;
}

/** Every setting, checked once. Those that the embedded default can fill in may be missing. */
export class Settings {
  readonly host: string;
  readonly port: number;
  readonly adminPort?: number;
  readonly processes: number;
  readonly dataDir: string;
  readonly redis?: RedisTarget;
  readonly redisPrefix: string;
  readonly databaseUrl?: string;
  readonly adminToken?: string;
  readonly secondaryAdminToken?: string;
  readonly jwt: LoginSettings;
  readonly room: RoomSettings;
  readonly captcha?: CaptchaSettings;
  /** By default only the embedded Redis is trusted with an order: it syncs every write, and has no replica. */
  readonly orderAck: 'redis' | 'mysql';
  readonly maxBacklog: number;
  readonly expiryGraceSeconds: number;
  readonly shutdownDelaySeconds: number;
  readonly rateLimitBuyer: number;
  readonly rateLimitIp: number;
  readonly trustProxy: string[];
  readonly corsOrigins: string[];
  readonly webhookAllowPrivate: boolean;
  /** Whether a provider's test money pays for orders of real sales. */
  readonly acceptsTestPayments: boolean;
  readonly logLevel: string;

  constructor(
    /** For parts with settings of their own, such as a payment provider. */
    readonly environment: Environment,
    readonly mode: RunMode = { role: 'all', demo: false },
  ) {
    const read = <T>(variable: string, parser: parse.Parser<T>): T | undefined =>
      readVariable(environment, variable, parser);

    this.host = read('HOST', parse.matching(/^[\w.:%-]+$/, 'must be an address or a host name')) ?? '127.0.0.1';
    this.port = read('PORT', parse.integer(0, 65535)) ?? 3000;
    this.adminPort = read('ADMIN_PORT', parse.integer(0, 65535));
    if (this.port > 0 && this.adminPort === this.port) throw new SettingError('ADMIN_PORT', 'must differ from PORT');
    this.processes = read('PROCESSES', parse.integer(1, 256)) ?? 1;
    this.dataDir = resolve(read('DATA_DIR', parse.anyText) ?? '.flashsale');
    this.redis = read('REDIS_URL', parseRedisUrl);
    this.redisPrefix =
      read('REDIS_PREFIX', parse.matching(/^[^{}]{1,100}$/, 'must be at most 100 characters, with no braces')) ??
      'flashsale';
    this.databaseUrl = read('DATABASE_URL', (text) => parseMysqlUrl(text) && text);
    const adminToken = parse.matching(/^[\x21-\x7e]{32,}$/, 'must be 32 or more ASCII characters, with no spaces');
    this.adminToken = read('ADMIN_TOKEN', adminToken);
    this.secondaryAdminToken = read('ADMIN_TOKEN_SECONDARY', adminToken);
    const secretEncoding = read('JWT_SECRET_ENCODING', parse.oneOf('utf8', 'base64')) ?? 'utf8';
    this.jwt = {
      secret: read('JWT_SECRET', parse.secretOfBytes(32, secretEncoding)),
      secondarySecret: read('JWT_SECRET_SECONDARY', parse.secretOfBytes(32, secretEncoding)),
      secretEncoding,
      secretAlgorithm: read('JWT_SECRET_ALGORITHM', parse.oneOf('HS256', 'HS384', 'HS512')) ?? 'HS256',
      publicKey: read('JWT_PUBLIC_KEY', parse.anyText),
      jwksUrl: read('JWT_JWKS_URL', parse.httpUrl),
      buyerClaim: read('JWT_BUYER_CLAIM', parse.anyText) ?? 'sub',
      issuer: read('JWT_ISSUER', parse.anyText),
      audience: read('JWT_AUDIENCE', parse.anyText),
      audienceClaim: read('JWT_AUDIENCE_CLAIM', parse.anyText) ?? 'aud',
      leewaySeconds: read('JWT_LEEWAY_SECONDS', parse.integer(0, 300)) ?? 5,
    };
    const roomSecret = (variable: string): string | undefined => {
      const secret = read(variable, parse.secretOfBytes(32));
      if (secret !== undefined && signsLogins(secret, this.jwt)) {
        throw new SettingError(variable, 'must differ from the JWT secrets, or a pass would be a login');
      }
      return secret;
    };
    this.room = { secret: roomSecret('ROOM_SECRET'), secondarySecret: roomSecret('ROOM_SECRET_SECONDARY') };
    const verifyUrl = read('CAPTCHA_VERIFY_URL', parse.httpUrl);
    const captchaSecret = read('CAPTCHA_SECRET', parse.anyText);
    const siteKey = read('CAPTCHA_SITE_KEY', parse.anyText);
    if (verifyUrl && captchaSecret && siteKey) this.captcha = { verifyUrl, secret: captchaSecret, siteKey };
    else if (verifyUrl || captchaSecret || siteKey) {
      throw new SettingError('CAPTCHA_VERIFY_URL, CAPTCHA_SECRET and CAPTCHA_SITE_KEY', 'must be set together');
    }
    this.orderAck = read('ORDER_ACK', parse.oneOf('redis', 'mysql')) ?? (this.redis ? 'mysql' : 'redis');
    this.maxBacklog = read('MAX_BACKLOG', parse.integer(1, 10_000_000)) ?? 100_000;
    this.expiryGraceSeconds = read('EXPIRY_GRACE_SECONDS', parse.integer(0, 86_400)) ?? 300;
    this.shutdownDelaySeconds = read('SHUTDOWN_DELAY_SECONDS', parse.integer(0, 300)) ?? 0;
    this.rateLimitBuyer = read('RATE_LIMIT_BUYER', parse.integer(0, 1_000_000)) ?? 20;
    this.rateLimitIp = read('RATE_LIMIT_IP', parse.integer(0, 1_000_000)) ?? 0;
    this.trustProxy = read('TRUST_PROXY', parse.listOf(parse.addressOrRange)) ?? [];
    this.corsOrigins = read('CORS_ORIGINS', parse.listOf(parse.origin)) ?? [];
    this.webhookAllowPrivate = read('WEBHOOK_ALLOW_PRIVATE', parse.flag) ?? false;
    this.acceptsTestPayments = (read('ACCEPT_TEST_PAYMENTS', parse.flag) ?? false) || mode.demo;
    this.logLevel =
      read('LOG_LEVEL', parse.oneOf('trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent')) ?? 'info';

    if ([this.jwt.secret, this.jwt.publicKey, this.jwt.jwksUrl].filter(Boolean).length > 1) {
      throw new SettingError('JWT_SECRET, JWT_PUBLIC_KEY and JWT_JWKS_URL', 'exclude each other: set only one');
    }
    if (this.jwt.jwksUrl && !this.jwt.audience) {
      throw new SettingError('JWT_AUDIENCE', 'must be set with JWT_JWKS_URL');
    }
    if (this.jwt.audienceClaim !== 'aud' && !this.jwt.audience) {
      throw new SettingError('JWT_AUDIENCE', 'must be set with JWT_AUDIENCE_CLAIM');
    }
  }

  get runsJobs(): boolean {
    return this.mode.role !== 'api';
  }

  get servesApi(): boolean {
    return this.mode.role !== 'worker';
  }
}

function signsLogins(key: string, { secret, secondarySecret, secretEncoding }: LoginSettings): boolean {
  return [secret, secondarySecret].some(
    (login) => login !== undefined && (login === key || Buffer.from(login, secretEncoding).equals(Buffer.from(key))),
  );
}

export function required<T>(value: T | undefined, variable: string): T {
  if (value === undefined) throw new SettingError(variable, 'must be set');
  return value;
}
