import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Command, JWT_SECRET, outcomeOf, SKU, useShop } from '../support/index.js';

const shop = useShop();

const claimsOf = (token: string) => JSON.parse(Buffer.from(token.split('.')[1]!, 'base64url').toString());

describe('usage', () => {
  it.concurrent('prints help and the version on stdout', async () => {
    const { version } = JSON.parse(readFileSync(join(import.meta.dirname, '../../package.json'), 'utf8'));

    expect(await shop.cli(['--help'])).toEqual({
      code: 0,
      stdout: expect.stringMatching(/serve.*token.*audit/s),
      stderr: '',
    });
    expect(await shop.cli(['--version'])).toEqual({ code: 0, stdout: `${version}\n`, stderr: '' });
  });

  it.concurrent.each([
    '',
    'sell',
    'serve --role boss',
    'serve --processes 0',
    'serve --port 80',
    'token',
    'token a b',
    'token a\nb',
  ])('exits 2 on %j, and says why on stderr', async (line) => {
    expect(await shop.cli(line.split(' ').filter(Boolean))).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(/\w/),
    });
  });
});

describe('flashsale token', () => {
  it.concurrent('prints a one-hour token that buys', async () => {
    const sale = await shop.openSale();

    const { code, stdout } = await shop.cli(['token', '买家 1']);

    expect([code, stdout]).toEqual([0, expect.stringMatching(/^[\w.-]+\n$/)]);
    expect(Math.abs(claimsOf(stdout).exp - Date.now() / 1000 - 3600)).toBeLessThan(60);
    expect((await shop.withToken(stdout.trim()).post(`/v1/sales/${sale.id}/orders`, { sku: SKU })).body.buyerId).toBe(
      '买家 1',
    );
  });

  it.concurrent('follows the buyer claim, issuer and audience that the service checks', async () => {
    const env = { JWT_BUYER_CLAIM: 'uid', JWT_ISSUER: 'shop', JWT_AUDIENCE: 'sale' };

    const { stdout } = await shop.cli(['token', 'alice'], env);

    expect(claimsOf(stdout)).toMatchObject({ uid: 'alice', iss: 'shop', aud: 'sale' });
  });

  it.concurrent('reads .env, under the real environment', async () => {
    const dir = mkdtempSync(join(shop.dir, 'env-'));
    writeFileSync(join(dir, '.env'), `\uFEFFJWT_SECRET="${JWT_SECRET}"\r\nJWT_BUYER_CLAIM=uid\r\n`);

    const { stdout } = await new Command(['token', 'alice'], { JWT_BUYER_CLAIM: 'sub' }, dir).exited;

    expect(outcomeOf(await shop.withToken(stdout.trim()).get('/v1/orders'))).toBe(200);
  });

  it.concurrent('names JWT_SECRET when there is none', async () => {
    expect(await shop.cli(['token', 'alice'], { JWT_SECRET: undefined })).toEqual({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('JWT_SECRET'),
    });
  });
});

describe('flashsale audit', () => {
  it('exits 0 while the books agree, and 1 naming the sale once they do not', async () => {
    const [good, bad] = await Promise.all([shop.openSale(), shop.openSale()]);
    await shop.buy(bad);
    await shop.untilPersisted(bad);
    expect(await shop.cli(['audit'])).toMatchObject({ code: 0, stdout: expect.stringContaining(bad.id) });

    await shop.sql('UPDATE stock SET total = 11 WHERE sale_id = ?', [bad.id]);
    const [all, one, asJson, unknown] = await Promise.all(
      [[], [good.id], [bad.id, '--json'], ['no-such-sale']].map((args) => shop.cli(['audit', ...args])),
    );

    expect(all).toMatchObject({ code: 1, stdout: expect.stringContaining(bad.id) });
    expect(one!.code).toBe(0);
    expect([asJson!.code, [JSON.parse(asJson!.stdout)].flat()]).toEqual([1, [await shop.audit(bad)]]);
    expect(unknown).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('no-such-sale') });
  });
});

describe('flashsale serve', () => {
  it.concurrent("bounds the heap's growth and turns pretenuring off", async () => {
    const probe = join(import.meta.dirname, 'v8-probe.cjs');
    const instance = await shop.addInstance({ role: 'worker', env: { NODE_OPTIONS: `--require "${probe}"` } });

    const served = (await instance.stop('SIGUSR2')).stdout;
    const alone = execFileSync(process.execPath, ['-r', probe, '-e', "process.emit('SIGUSR2')"]).toString();

    // Node 20 names the factor at the end of the line, and later ones at its start.
    expect(served).toMatch(/HeapController] (factor 1\.8|Limit.*\(1\.8\))/);
    expect([served, alone].map((trace) => trace.includes('pretenuring:'))).toEqual([false, true]);
  });

  it.concurrent.each([
    ['PORT', 'http'],
    ['ADMIN_TOKEN', 'hunter2'],
    ['ADMIN_TOKEN', undefined],
    ['JWT_SECRET', undefined],
    ['DATABASE_URL', 'postgres://shop:hunter2@127.0.0.1/shop'],
  ])('stops at %s=%s, naming the variable and no secret', async (variable, value) => {
    const { code, stderr } = await shop.cli(['serve'], { [variable]: value });

    expect([code, stderr]).toEqual([1, expect.stringContaining(variable)]);
    expect(stderr).not.toMatch(/hunter2|\n\s+at /);
  });

  it.concurrent('stops when its port is taken, and names it', async () => {
    const { port } = new URL(shop.url);

    expect(await shop.cli(['serve'], { PORT: port })).toMatchObject({ code: 1, stderr: expect.stringContaining(port) });
  });
});
