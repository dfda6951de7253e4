import { LocalServer, answering, down, silent } from '../integrate/local-server.js';
import { bodyOf, inSeconds, type Resource, saleBody, SKU, tally, until, useShop } from '../support/index.js';
import { roomOf } from './visitors.js';

const CAPTCHA_SECRET = 'secret-of-the-captcha';

const shop = useShop();
const room = roomOf(shop);

async function solve(sale: Resource, buyerId: string): Promise<string> {
  const solved = await room.client(buyerId).solveChallenge(sale.id);
  if (!solved.ok) throw new Error(solved.problem.detail);
  return solved.data;
}

function tampered(solution: string, change: (payload: any) => unknown): string {
  const payload = JSON.parse(atob(solution));
  change(payload);
  return btoa(JSON.stringify(payload));
}

// Not concurrent: Jest refuses the solver's lazy import once any running test has ended.
describe('work', () => {
  it("gives a ticket only for this buyer's own solution, and asks for none afterwards", async () => {
    const [sale, other] = await Promise.all([room.open({ challenge: 'work' }), room.open({ challenge: 'work' })]);
    const solution = await solve(sale, '买家');
    const wrong = [
      undefined,
      '',
      'not base64 ✓',
      btoa('null'),
      tampered(solution, (payload) => payload.solution.counter++),
      tampered(solution, (payload) => delete payload.solution),
      tampered(solution, (payload) => delete payload.challenge.signature),
      tampered(solution, (payload) => (payload.challenge.parameters.keyPrefix = '')),
      tampered(solution, (payload) => (payload.challenge.parameters.cost = 2e9)),
      tampered(solution, (payload) => payload.challenge.parameters.expiresAt++),
    ];

    const refused = await Promise.all([
      room.tryJoin(sale, 'bob', { solution }),
      room.tryJoin(other, '买家', { solution }),
      ...wrong.map((text) => room.tryJoin(sale, '买家', { solution: text })),
    ]);
    const { pass } = await room.untilPass(sale, await room.join(sale, '买家', { solution }));

    expect(tally(refused)).toEqual({ challenge_failed: 12 });
    await shop.buy(sale, '买家', { pass });
  });

  it('guards the entry of a sale without a room', async () => {
    const sale = await shop.openSale({ challenge: 'work', line: 'draw', startsAt: inSeconds(600) });
    const enter = (solution?: string) => shop.buyer('alice').post(`/v1/sales/${sale.id}/entry`, { sku: SKU, solution });

    expect((await enter()).body.code).toBe('challenge_failed');
    expect((await enter(await solve(sale, 'alice'))).status).toBe(201);
  });

  it('has nothing to solve in a sale without a challenge', async () => {
    expect(await room.client('alice').getChallenge((await room.open()).id)).toMatchObject({ status: 404 });
  });
});

describe('captcha', () => {
  let provider: LocalServer;
  let on: Awaited<ReturnType<typeof shop.addInstance>>;
  let sale: Resource;
  const sent = () => provider.received.map(({ body }) => Object.fromEntries(new URLSearchParams(body)));
  const verdict =
    (body: object): LocalServer['handle'] =>
    (response) =>
      response.end(JSON.stringify(body));

  beforeAll(async () => {
    provider = await LocalServer.start();
    on = await shop.addInstance({
      env: { CAPTCHA_VERIFY_URL: provider.url, CAPTCHA_SECRET, CAPTCHA_SITE_KEY: 'site' },
    });
    const body = saleBody({ room: { admitPerSecond: 10 }, challenge: 'captcha' });
    sale = await bodyOf(shop.admin.post('/v1/admin/sales', body, { on }));
  });

  it('is refused where its settings are missing', async () => {
    const replies = [
      await shop.admin.post('/v1/admin/sales', saleBody({ line: 'waitlist', challenge: 'captcha' })),
      await shop.admin.patch(`/v1/admin/sales/${(await room.open()).id}`, { challenge: 'captcha' }),
    ];
    for (const { body } of replies) {
      expect(body.errors).toMatchObject([{ field: 'challenge', message: expect.stringContaining('CAPTCHA_SECRET') }]);
    }
    expect((await room.tryJoin(sale, 'alice', { solution: 'a' })).status).toBe(503);
  });

  it('asks the provider, and asks the buyer again when their response was used up', async () => {
    provider.handle = (response, { body }) => response.end(JSON.stringify({ success: body.includes('fresh') }));
    const responses = ['used&secret=x', 'fresh'];
    const solveCaptcha = async (siteKey: string) => `${siteKey} ${responses.shift()}`;

    expect(await room.client('alice', on.url).waitForPass(sale.id, { solveCaptcha })).toMatchObject({ ok: true });

    expect(sent()).toMatchObject([
      { secret: CAPTCHA_SECRET, response: 'site used&secret=x' },
      { secret: CAPTCHA_SECRET, response: 'site fresh' },
    ]);
  });

  it('blames the buyer only for a fault of their response, and warns of the rest without flooding the log', async () => {
    const outcomeWith = async (handle: LocalServer['handle']) => {
      provider.handle = handle;
      return (await room.tryJoin(sale, 'bob', { solution: 'a', on })).body.code;
    };
    const failing = (code: string) => verdict({ success: false, 'error-codes': [code] });

    expect(await outcomeWith(failing('invalid-input-response'))).toBe('challenge_failed');
    expect(await outcomeWith(verdict({ success: true, score: 0 }))).toBe('challenge_failed');
    const handles = [
      ...['invalid-input-secret', 'invalid-sitekey', 'bad-request'].map(failing),
      verdict({ success: true, 'error-codes': ['Over free quota.'] }),
      verdict({ success: 'yes' }),
      answering(429),
      answering(500),
      down,
      silent,
    ];
    for (const handle of handles) {
      expect(await outcomeWith(handle)).toBe('unavailable');
    }
    const warnings = () => on.logs.filter(({ msg }) => msg === 'checking a captcha failed');
    await until(() => warnings().length > 0);
    expect(warnings()[0]).toMatchObject({ level: 'warn', cause: expect.stringContaining('invalid-input-secret') });
    expect(warnings().length).toBeLessThan(handles.length);
    expect(JSON.stringify(on.logs)).not.toContain(CAPTCHA_SECRET);
  });
});
