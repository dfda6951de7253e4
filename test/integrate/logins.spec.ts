import { generateKeyPairSync, type KeyObject, randomBytes } from 'node:crypto';
import { SignJWT, UnsecuredJWT } from 'jose';
import { BuyerTokens } from '../../src/auth/buyer-tokens.js';
import { Settings } from '../../src/config/settings.js';
import { Problem } from '../../src/http/problems/problem.js';
import { Log } from '../../src/runtime/log.js';
import { Unavailable } from '../../src/runtime/unavailable.js';
import { JWT_SECRET, outcomeOf, type Resource, Shop, signToken, SKU, times, until, useShop } from '../support/index.js';
import { answering, down, LocalServer, silent } from './local-server.js';

const RULES = { JWT_ISSUER: 'https://login.shop.example', JWT_AUDIENCE: 'flash.sale' };
const encoder = new TextEncoder();

/** One of the shop's keys. `jose` signs, and the service verifies with another library. */
class Key {
  constructor(
    readonly alg: string,
    readonly pair: { publicKey: KeyObject; privateKey: KeyObject },
    readonly kid = alg,
  ) {}

  get pem() {
    return this.pair.publicKey.export({ type: 'spki', format: 'pem' }).toString();
  }

  get jwk() {
    return { ...this.pair.publicKey.export({ format: 'jwk' }), kid: this.kid, use: 'sig' };
  }

  sign(claims: object = {}, header: object = {}, key: KeyObject | Uint8Array = this.pair.privateKey) {
    return new SignJWT(claimsWith(claims)).setProtectedHeader({ alg: this.alg, kid: this.kid, ...header }).sign(key);
  }
}

function claimsWith(claims: object = {}) {
  return {
    sub: 'alice',
    iss: RULES.JWT_ISSUER,
    aud: RULES.JWT_AUDIENCE,
    exp: inSeconds(600),
    ...claims,
  };
}

const newEcKey = (kid?: string) => new Key('ES256', generateKeyPairSync('ec', { namedCurve: 'P-256' }), kid);
const rsa = new Key('RS256', generateKeyPairSync('rsa', { modulusLength: 2048 }));
const ec = newEcKey();
const ed = new Key('EdDSA', generateKeyPairSync('ed25519'));
const KEYS = [rsa, ec, ed];

const serving =
  (keys: unknown[]): typeof silent =>
  (response) =>
    response.end(JSON.stringify({ keys }));

/** `buyerOf` gives the buyer's id, or undefined for a 401. `reasonOf` gives that 401's reason. */
function tokensFor(env: Record<string, string>) {
  const tokens = new BuyerTokens(new Settings({ ...RULES, ...env }), new Log('silent'));
  const judge = async (token: string): Promise<{ buyerId?: string; reason?: unknown }> => {
    try {
      return await tokens.buyerOf(token);
    } catch (error) {
      if (error instanceof Problem) return error.fields;
      throw error;
    }
  };
  return {
    buyerOf: async (token: string) => (await judge(token)).buyerId,
    reasonOf: async (token: string) => (await judge(token)).reason,
  };
}

const inSeconds = (seconds: number) => Math.floor(Date.now() / 1000) + seconds;

async function withKeySet(keys: unknown[]) {
  const server = await LocalServer.start(serving(keys));
  const tokens = tokensFor({ JWT_JWKS_URL: server.url });
  return { server, buyerOf: async (token: Promise<string>) => tokens.buyerOf(await token) };
}

let skippedMs = 0;
beforeAll(() => {
  const now = performance.now.bind(performance);
  jest.spyOn(performance, 'now').mockImplementation(() => now() + skippedMs);
});
afterAll(() => jest.restoreAllMocks());

describe.each(['PEM keys', 'a key set'])('with %s', (source) => {
  describe.each(KEYS)('for $alg', (key) => {
    let tokens: ReturnType<typeof tokensFor>;
    beforeAll(async () => {
      const keySet = async () => ({ JWT_JWKS_URL: (await LocalServer.start(serving(KEYS.map(({ jwk }) => jwk)))).url });
      tokens = tokensFor(
        source === 'PEM keys'
          ? { JWT_PUBLIC_KEY: [newEcKey(), ...KEYS].map(({ pem }) => pem).join('') }
          : await keySet(),
      );
      // A token waits only 1.5 s for the key set, and a process's first fetch is slow.
      await until(async () => tokens.buyerOf(await key.sign()));
    });

    it('knows the buyer', async () => {
      expect(await tokens.buyerOf(await key.sign())).toBe('alice');
      expect(await tokens.buyerOf(await key.sign({ sub: 123, aud: ['x', RULES.JWT_AUDIENCE] }))).toBe('123');
      expect(await tokens.buyerOf(await key.sign({}, { kid: undefined }))).toBe('alice');
    });

    it.each<[string, string, unknown[]]>([
      ['exp', 'malformed', [undefined, null, '9999999999']],
      ['exp', 'expired', [1, inSeconds(-1)]],
      ['nbf', 'malformed', [null, '1']],
      ['nbf', 'not_yet_valid', [9_999_999_999]],
      ['iss', 'issuer', [undefined, null, [], `${RULES.JWT_ISSUER}.other.example`]],
      ['aud', 'audience', [undefined, null, '', [], ['x'], 'flashXsale', 'flash.sales']],
      ['sub', 'buyer_claim', [undefined, '', 1.5, 2 ** 53, {}, 'a\n', 'a'.repeat(129)]],
    ])('refuses a bad %s as %s', async (claim, reason, values) => {
      for (const value of values) {
        expect([value, await tokens.reasonOf(await key.sign({ [claim]: value }))]).toEqual([value, reason]);
      }
    });

    it('lets no token choose its algorithm or bring its key', async () => {
      const stranger = newEcKey(key.kid);
      const [header, , signature] = (await key.sign()).split('.');
      const forged = [
        new UnsecuredJWT(claimsWith()).encode(),
        await key.sign({}, { alg: 'HS256' }, encoder.encode(key.pem)),
        await stranger.sign({}, { jwk: stranger.jwk }),
        await rsa.sign({}, { alg: 'PS256', kid: key.kid }),
        await rsa.sign({}, { alg: 'RS512', kid: key.kid }),
        [header, (await key.sign({ sub: 'bob' })).split('.')[1], signature].join('.'),
        '',
        '.',
        '..',
        'bnVsbA.e30.',
        'MQ.e30.',
        `${header}.`,
      ];
      for (const token of forged) expect(await tokens.buyerOf(token)).toBeUndefined();
    });
  });
});

describe('a token that has been seen', () => {
  it('still expires, and opens nothing under another key', async () => {
    const tokens = tokensFor({ JWT_PUBLIC_KEY: ec.pem });
    const exp = inSeconds(600);
    const token = await ec.sign({ exp });
    expect([await tokens.buyerOf(token), await tokens.buyerOf(token)]).toEqual(['alice', 'alice']);
    expect(await tokensFor({ JWT_PUBLIC_KEY: newEcKey().pem }).reasonOf(token)).toBe('signature');
    const clock = jest.spyOn(Date, 'now').mockReturnValue(exp * 1000 + 1);
    expect(await tokens.reasonOf(token).finally(() => clock.mockRestore())).toBe('expired');
  });
});

describe('JWT_SECRET_SECONDARY', () => {
  const JWT_SECRET_SECONDARY = 'the-secret-that-is-on-its-way-out-0123';

  it.each(['JWT_SECRET', 'JWT_PUBLIC_KEY', 'JWT_JWKS_URL'])(
    'is accepted beside %s, under the same rules',
    async (name) => {
      const server = await LocalServer.start(serving([ec.jwk]));
      const value = { JWT_SECRET, JWT_PUBLIC_KEY: ec.pem, JWT_JWKS_URL: server.url }[name]!;
      const tokens = tokensFor({ [name]: value, JWT_SECRET_SECONDARY });
      expect(await tokens.buyerOf(signToken(claimsWith(), JWT_SECRET_SECONDARY))).toBe('alice');
      expect(await tokens.reasonOf(signToken(claimsWith({ aud: 'other' }), JWT_SECRET_SECONDARY))).toBe('audience');
      expect(await tokens.reasonOf(signToken(claimsWith(), ec.pem))).toBe('signature');
      expect(await tokens.buyerOf(name === 'JWT_SECRET' ? signToken(claimsWith()) : await ec.sign())).toBe('alice');
    },
  );

  it('works while the key server is down', async () => {
    const tokens = tokensFor({ JWT_JWKS_URL: (await LocalServer.start(down)).url, JWT_SECRET_SECONDARY });
    expect(await tokens.buyerOf(signToken(claimsWith(), JWT_SECRET_SECONDARY))).toBe('alice');
  });
});

describe('settings', () => {
  it('take a key on one line, or as bare base64', async () => {
    for (const text of [ec.pem.replaceAll('\n', '\\n'), ec.pem.replace(/-.*-|\n/g, '')]) {
      expect(await tokensFor({ JWT_PUBLIC_KEY: text }).buyerOf(await ec.sign())).toBe('alice');
    }
  });

  it('allow an nbf as far ahead as the leeway', async () => {
    const token = await ec.sign({ nbf: inSeconds(60) });

    expect(await tokensFor({ JWT_PUBLIC_KEY: ec.pem }).reasonOf(token)).toBe('not_yet_valid');
    expect(await tokensFor({ JWT_PUBLIC_KEY: ec.pem, JWT_LEEWAY_SECONDS: '60' }).buyerOf(token)).toBe('alice');
  });

  it('refuse a weak key, and what is no key', () => {
    const weak = new Key('RS256', generateKeyPairSync('rsa', { modulusLength: 1024 })).pem;
    for (const text of [weak, ec.pem + weak, 'secret']) {
      expect(() => tokensFor({ JWT_PUBLIC_KEY: text })).toThrow('JWT_PUBLIC_KEY must be');
    }
  });

  it('name the claim that holds the buyer, and a secret takes only its own algorithm', async () => {
    const tokens = tokensFor({ JWT_SECRET, JWT_BUYER_CLAIM: 'https://shop.example/id' });
    const sign = (alg: string, claims: object) => ec.sign(claims, { alg }, encoder.encode(JWT_SECRET));
    expect(await tokens.buyerOf(await sign('HS256', { 'https://shop.example/id': 7 }))).toBe('7');
    expect(await tokens.buyerOf(await sign('HS256', {}))).toBeUndefined();
    expect(await tokens.buyerOf(await sign('HS512', { 'https://shop.example/id': 7 }))).toBeUndefined();
  });
});

describe('a running service', () => {
  const secret = randomBytes(64);
  const shop = useShop({
    env: {
      ...RULES,
      JWT_SECRET: secret.toString('base64'),
      JWT_SECRET_ENCODING: 'base64',
      JWT_SECRET_ALGORITHM: 'HS512',
      JWT_AUDIENCE_CLAIM: 'client_id',
    },
  });
  const sign = (claims: object = {}, key = secret) =>
    ec.sign({ aud: undefined, client_id: RULES.JWT_AUDIENCE, ...claims }, { alg: 'HS512' }, key);
  const buyWith = async (token: string | undefined, sale: Resource) =>
    shop.withToken(token).post(`/v1/sales/${sale.id}/orders`, { sku: SKU });

  it('takes HS512 under a base64 secret, an audience in another claim, and an nbf just ahead', async () => {
    expect((await buyWith(await sign({ nbf: inSeconds(3) }), await shop.openSale())).status).toBe(201);
  });

  it('prints a token that fits those settings', async () => {
    const { stdout } = await shop.cli(['token', 'alice']);

    expect((await buyWith(stdout.trim(), await shop.openSale())).status).toBe(201);
  });

  it('gives the reason of each 401, on a purchase and on other routes', async () => {
    const sale = await shop.openSale();
    const tokens = {
      missing: undefined,
      malformed: 'session-id',
      signature: await sign({}, randomBytes(64)),
      algorithm: signToken({ sub: 'alice' }),
      expired: await sign({ exp: inSeconds(-1) }),
      not_yet_valid: await sign({ nbf: inSeconds(600) }),
      issuer: await sign({ iss: 'other' }),
      audience: await sign({ aud: RULES.JWT_AUDIENCE, client_id: 'other' }),
      buyer_claim: await sign({ sub: undefined }),
    };
    for (const [reason, token] of Object.entries(tokens)) {
      expect((await buyWith(token, sale)).body).toMatchObject({ status: 401, reason });
      expect((await shop.withToken(token).get('/v1/orders/1')).body).toMatchObject({ status: 401, reason });
    }
  });
});

describe('a key set', () => {
  it('is fetched once for a crowd, and once in five seconds for any number of unknown ids', async () => {
    const { server, buyerOf } = await withKeySet([ec.jwk]);
    expect(new Set(await times(50, () => buyerOf(ec.sign())))).toEqual(new Set(['alice']));
    expect(server.received).toHaveLength(1);

    skippedMs += 5000;
    for (let n = 0; n < 50; n++) expect(await buyerOf(ec.sign({}, { kid: `unknown-${n}` }))).toBeUndefined();
    expect(server.received).toHaveLength(2);
  });

  it('takes up a new key at its first token, and drops a withdrawn one after five minutes', async () => {
    const { server, buyerOf } = await withKeySet([ec.jwk]);
    await until(() => buyerOf(ec.sign()));

    server.handle = serving([ec.jwk, ed.jwk]);
    skippedMs += 5000;
    expect(await buyerOf(ed.sign())).toBe('alice');

    server.handle = serving([ed.jwk]);
    skippedMs += 300_001;
    await until(async () => (await buyerOf(ec.sign())) === undefined);
    expect(await buyerOf(ed.sign())).toBe('alice');
  });

  it.each<[string, typeof silent]>([
    ['is down', down],
    ['fails', answering(500)],
    ['answers with a page', (response) => response.end('<html>')],
    ['answers with no keys', (response) => response.end('{}')],
    ['answers with too much', serving([{ padding: 'x'.repeat(2 ** 21) }])],
  ])('keeps its known keys while the server %s', async (_fault, handle) => {
    const { server, buyerOf } = await withKeySet([ec.jwk]);
    await until(() => buyerOf(ec.sign()));
    server.handle = handle;
    skippedMs += 86_400_000;

    expect(await buyerOf(ec.sign())).toBe('alice');
    expect(await buyerOf(ed.sign())).toBeUndefined();
    expect(await buyerOf(ec.sign())).toBe('alice');
    expect(server.received).toHaveLength(2);
  });

  it('keeps its known keys while the server hangs, and logs out nobody whose key may be on its way', async () => {
    const { server, buyerOf } = await withKeySet([ec.jwk]);
    await until(() => buyerOf(ec.sign()));
    server.handle = silent;
    skippedMs += 86_400_000;

    await expect(buyerOf(ed.sign())).rejects.toBeInstanceOf(Unavailable);
    expect(await buyerOf(ec.sign())).toBe('alice');
  });

  it('logs nobody out if it has never been fetched, and recovers', async () => {
    const { server, buyerOf } = await withKeySet([]);
    server.handle = down;
    await expect(buyerOf(ec.sign())).rejects.toBeInstanceOf(Unavailable);

    server.handle = serving([ec.jwk]);
    skippedMs += 5000;
    expect(await buyerOf(ec.sign())).toBe('alice');
  });

  it('skips the keys that are not for signatures, and follows the algorithm that an RSA key names', async () => {
    const { buyerOf } = await withKeySet([
      null,
      { kty: 'oct', kid: 'shared', k: Buffer.from(JWT_SECRET).toString('base64url') },
      { ...ed.jwk, use: 'enc' },
      { ...rsa.jwk, kid: 'confused', alg: 'HS256' },
      { ...rsa.jwk, kid: 'pss', alg: 'PS256' },
    ]);

    expect(await buyerOf(rsa.sign({}, { kid: 'pss', alg: 'PS256' }))).toBe('alice');
    expect(await buyerOf(rsa.sign({}, { kid: 'pss' }))).toBeUndefined();
    expect(await buyerOf(ed.sign())).toBeUndefined();
    expect(await buyerOf(rsa.sign({}, { kid: 'shared', alg: 'HS256' }, encoder.encode(JWT_SECRET)))).toBeUndefined();
    expect(await buyerOf(rsa.sign({}, { kid: 'confused', alg: 'HS256' }, encoder.encode(rsa.pem)))).toBeUndefined();
  });

  it('is named in the log when it is empty', async () => {
    const server = await LocalServer.start(serving([]));
    const shop = await new Shop({ env: { ...RULES, JWT_SECRET: undefined, JWT_JWKS_URL: server.url } }).open();

    expect((await shop.withToken(await ec.sign()).get('/v1/orders/1')).status).toBe(401);
    await until(() => shop.instance(0).logs.some(({ cause }) => cause?.includes('no usable signing key')));
    await shop.close();
  });

  it("lets the shop's buyers buy from a running service, though the key server is slow", async () => {
    const server = await LocalServer.start((...call) => setTimeout(serving(KEYS.map(({ jwk }) => jwk)), 1700, ...call));
    const shop = await new Shop({ env: { ...RULES, JWT_SECRET: undefined, JWT_JWKS_URL: server.url } }).open();
    const sale = await shop.openSale();
    await until(async () => (await shop.withToken(await ec.sign()).get('/v1/orders/1')).status === 404);

    for (const key of [...KEYS, new Key('Ed25519', ed.pair, ed.kid)]) {
      const buyer = shop.withToken(await key.sign({ sub: key.alg }));
      const { body: order } = await buyer.post(`/v1/sales/${sale.id}/orders`, { sku: SKU });
      expect((await buyer.get(`/v1/orders/${order.id}`)).body).toMatchObject({ buyerId: key.alg });
    }
    expect(outcomeOf(await shop.tryBuy(sale))).toBe('unauthorized');
    await shop.close();
  });
});
