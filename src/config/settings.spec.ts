import { resolve } from 'node:path';
import { Settings } from './settings.js';

const SECRET = 'hunter2'.repeat(5);

describe('Settings', () => {
  it.each([{}, { PORT: '', REDIS_URL: '', ADMIN_TOKEN: '', ORDER_ACK: '' }])(
    'has its documented defaults in %j',
    (environment) => {
      expect(new Settings(environment)).toMatchObject({
        host: '127.0.0.1',
        port: 3000,
        processes: 1,
        dataDir: resolve('.flashsale'),
        redis: undefined,
        redisPrefix: 'flashsale',
        databaseUrl: undefined,
        adminToken: undefined,
        jwt: { buyerClaim: 'sub' },
        orderAck: 'redis',
        expiryGraceSeconds: 300,
        rateLimitBuyer: 20,
        rateLimitIp: 0,
        trustProxy: [],
        corsOrigins: [],
        webhookAllowPrivate: false,
        logLevel: 'info',
      });
    },
  );

  it('waits for MySQL by default whenever the Redis is not the embedded one', () => {
    const REDIS_URL = 'redis://redis.example';

    expect(new Settings({ REDIS_URL }).orderAck).toBe('mysql');
    expect(new Settings({ REDIS_URL, ORDER_ACK: 'redis' }).orderAck).toBe('redis');
  });

  it.each([
    { ROOM_SECRET: SECRET, JWT_SECRET: SECRET },
    { ROOM_SECRET_SECONDARY: SECRET, JWT_SECRET_SECONDARY: SECRET },
    { ROOM_SECRET: SECRET, JWT_SECRET: btoa(SECRET), JWT_SECRET_ENCODING: 'base64' },
  ])('refuses a room secret that signs logins too: %j', (environment) => {
    expect(() => new Settings(environment)).toThrow(/ROOM_SECRET.*must differ/);
  });

  it('refuses half a captcha', () => {
    expect(() => new Settings({ CAPTCHA_SECRET: SECRET })).toThrow('must be set together');
  });

  it('keeps a 0 that turns something off', () => {
    expect(new Settings({ RATE_LIMIT_BUYER: '0', EXPIRY_GRACE_SECONDS: '0' })).toMatchObject({
      rateLimitBuyer: 0,
      expiryGraceSeconds: 0,
    });
  });

  it('reads lists as people write them', () => {
    const settings = new Settings({
      TRUST_PROXY: '10.0.0.0/8, ::1,',
      CORS_ORIGINS: 'https://Shop.example/ , http://localhost:5173',
    });

    expect(settings.trustProxy).toEqual(['10.0.0.0/8', '::1']);
    expect(settings.corsOrigins).toEqual(['https://shop.example', 'http://localhost:5173']);
  });

  it('measures JWT_SECRET in bytes', () => {
    expect(new Settings({ JWT_SECRET: '密'.repeat(11) }).jwt.secret).toHaveLength(11);
    expect(() => new Settings({ JWT_SECRET: '密'.repeat(10) })).toThrow('JWT_SECRET');
  });

  it('reads a base64 JWT_SECRET in either alphabet, and refuses what is not one', () => {
    const key = Buffer.alloc(64, 0xfb);
    const read = (JWT_SECRET: string) => new Settings({ JWT_SECRET, JWT_SECRET_ENCODING: 'base64' }).jwt.secret;

    for (const text of [
      key.toString('base64'),
      key.toString('base64url'),
      key.toString('base64').replace(/.{64}/, '$&\n'),
    ])
      expect(read(text)).toBe(text);
    expect(() => read(`${SECRET}!${SECRET}`)).toThrow('JWT_SECRET must be base64');
    expect(() => read(SECRET)).toThrow('32 bytes or more, once decoded');
  });

  it.each([
    ['HOST', 'http://shop.example'],
    ['PORT', '65536'],
    ['PORT', '3e3'],
    ['ADMIN_PORT', '3000'],
    ['PROCESSES', '0'],
    ['REDIS_URL', 'redis.example:6379'],
    ['REDIS_URL', 'redis://:hunter2%@redis.example'],
    ['REDIS_PREFIX', '{shop}'],
    ['DATABASE_URL', 'mysql://shop:hunter2@db.example'],
    ['DATABASE_URL', 'postgres://shop:hunter2@db.example/shop'],
    ['ADMIN_TOKEN', SECRET.slice(0, 31)],
    ['ADMIN_TOKEN', `${SECRET} x`],
    ['JWT_SECRET', SECRET.slice(0, 31)],
    ['JWT_JWKS_URL', 'keys.json'],
    ['JWT_SECRET_ALGORITHM', 'RS256'],
    ['JWT_SECRET_ENCODING', 'hex'],
    ['JWT_LEEWAY_SECONDS', '5s'],
    ['ORDER_ACK', 'both'],
    ['EXPIRY_GRACE_SECONDS', '30s'],
    ['RATE_LIMIT_BUYER', '-1'],
    ['RATE_LIMIT_IP', '0.5'],
    ['TRUST_PROXY', 'true'],
    ['TRUST_PROXY', '1'],
    ['TRUST_PROXY', '10.0.0.0/33'],
    ['CORS_ORIGINS', 'shop.example'],
    ['CORS_ORIGINS', 'https://shop.example/sale'],
    ['WEBHOOK_ALLOW_PRIVATE', 'yes'],
    ['LOG_LEVEL', 'loud'],
  ])('refuses %s=%s, naming the variable and no secret', (variable, value) => {
    expect(() => new Settings({ [variable]: value })).toThrow(new RegExp(`^${variable} (?!.*hunter2)`));
  });

  it('takes one kind of token key, and a key set only with an audience', () => {
    const JWT_JWKS_URL = 'https://login.example/keys';

    expect(() => new Settings({ JWT_SECRET: SECRET, JWT_JWKS_URL, JWT_AUDIENCE: 'sale' })).toThrow('set only one');
    expect(() => new Settings({ JWT_JWKS_URL })).toThrow('JWT_AUDIENCE');
    expect(() => new Settings({ JWT_AUDIENCE_CLAIM: 'azp' })).toThrow('JWT_AUDIENCE must be set');
  });
});
