import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PROBLEMS } from '../../src/http/problems/problem.js';
import { exampleOf, sourceOf } from '../../src/openapi/examples.js';
import { Client } from '../support/client.js';
import { bodyOf, signToken, SKU, until, useShop } from '../support/index.js';
import checkReply from '../support/reply-checks/openapi.js';
import { LocalServer } from './local-server.js';

const BIN = join(import.meta.dirname, '../../node_modules/.bin');

const shop = useShop({ instances: [{ args: ['--demo'], env: { WEBHOOK_ALLOW_PRIVATE: 'true' } }] });
let document: any;

async function run(program: string, ...args: string[]): Promise<string> {
  const env = { ...process.env, REDOCLY_TELEMETRY: 'off', REDOCLY_SUPPRESS_UPDATE_NOTICE: 'true' };
  const running = promisify(execFile)(program, args, { cwd: shop.dir, env });
  return (await running.catch((error) => Promise.reject(new Error(error.stdout + error.stderr)))).stdout;
}

beforeAll(async () => {
  document = await bodyOf(shop.anonymous.get('/openapi.json'));
  writeFileSync(join(shop.dir, 'openapi.json'), JSON.stringify(document, null, 1));
});

it("has no error by Redocly's recommended rules", async () => {
  const report = await run(join(BIN, 'redocly'), 'lint', 'openapi.json', '--extends=recommended', '--format=json');
  const { totals, problems } = JSON.parse(report);
  expect(problems.filter(({ severity }: any) => severity === 'error')).toEqual([]);
  expect(totals.errors).toBe(0);
}, 180_000);

it('yields a generated client that compiles and buys', async () => {
  const sale = await shop.openSale();
  await run(join(BIN, 'swagger-typescript-api'), 'generate', '--path=openapi.json', '--output=.', '--name=api.ts');
  const generated = join(shop.dir, 'api.ts');
  // The generator turns checking off for its own file.
  writeFileSync(generated, readFileSync(generated, 'utf8').replace('// @ts-nocheck', ''));
  writeFileSync(
    join(shop.dir, 'buy.ts'),
    `import { Api, type Order } from './api.js';
     const api = new Api({
       baseUrl: '${shop.url}',
       securityWorker: () => ({ headers: { Authorization: 'Bearer ${signToken({ sub: 'alice' })}' } }),
     });
     // @ts-expect-error A purchase needs a SKU.
     export const untyped = () => api.v1.buy('${sale.id}', { quantity: 1 });
     void api.v1.buy('${sale.id}', { sku: '${SKU}' }).then(({ data }: { data: Order }) => console.log(data.id));`,
  );
  await run(join(BIN, 'tsc'), '--strict', '--skipLibCheck', '--module', 'nodenext', '--lib', 'es2022,dom', 'buy.ts');

  const id = (await run(process.execPath, 'buy.js')).trim();

  expect(await shop.readOrder({ id })).toMatchObject({ buyerId: 'alice', saleId: sale.id });
}, 180_000);

it('gives every operation an id, a summary, a tag and one reply for success', () => {
  const lacking = Object.entries<any>(document.paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods)
      .filter(([, { operationId, summary, tags, responses }]) => {
        const successes = Object.keys(responses).filter((status) => status.startsWith('2'));
        return !/^[a-z][A-Za-z]+$/.test(operationId) || !summary || !tags?.length || successes.length !== 1;
      })
      .map(([method]) => `${method} ${path}`),
  );
  expect(lacking).toEqual([]);
});

it('has an example for each operation that works on the demo as it is given', async () => {
  const operations = Object.entries<any>(document.paths).flatMap(([path, methods]) =>
    Object.entries<any>(methods).map(([method, operation]) => ({ ...operation, path, method: method.toUpperCase() })),
  );
  const receiver = await LocalServer.start((response) => response.writeHead(500).end());
  const adminReplies = new Map<string, any>();

  // `buyerReplies` belong to one guest, since a buyer's limit would stop a second purchase.
  async function runExample(id: string, guest: Client, buyerReplies: Map<string, any>): Promise<any> {
    const { path, method, parameters, requestBody, security } = operations.find((each) => each.operationId === id);
    const isAdmin = security.some((scheme: object) => 'admin' in scheme);
    const replies = isAdmin ? adminReplies : buyerReplies;
    if (method !== 'GET' && replies.has(id)) return replies.get(id);
    for (const earlier of exampleOf(id).after ?? []) await runExample(earlier, guest, buyerReplies);

    const given: Record<string, Record<string, string>> = { path: {}, query: {}, header: {} };
    for (const { name, in: place, required, example, schema } of parameters) {
      const source = place === 'path' && sourceOf(id, name);
      const madeId = async () => {
        const made = await runExample(source as string, guest, buyerReplies);
        return made.data ? made.data[0]?.id : (made.id ?? made[name]);
      };
      const value = source ? await until(madeId) : (example ?? schema.example ?? schema.default);
      if (value !== undefined) given[place]![name] = String(value);
      else if (required) throw new Error(`${id} has no example of ${name}`);
    }
    let body = Object.values<any>(requestBody?.content ?? {}).find(({ example }) => example)?.example;
    if (requestBody && !body) throw new Error(`${id} has no example of its body`);
    // Nothing may be sent off this machine.
    if (body?.url) body = { ...body, url: receiver.url };

    const address = path.replace(/\{(\w+)\}/g, (_: string, name: string) => given.path![name]);
    const query = new URLSearchParams(given.query).toString();
    const reply = await (isAdmin ? shop.admin : guest).send(method, address + (query && `?${query}`), body, {
      headers: given.header,
    });
    if (reply.status >= 300) throw new Error(`${id}: ${reply.bytes.toString()}`);
    replies.set(id, reply.body);
    return reply.body;
  }

  // Only a provider can sign a notification, and a stream has no end to wait for. A room needs a solved challenge.
  const tried = operations.filter(
    ({ operationId }) => !/^notifyFrom|^streamInbox$|^joinRoom$|^getPass$/.test(operationId),
  );
  const turnOf = ({ operationId, method }: any) =>
    ['endSale', 'deleteSale', 'sendDemoCrowd'].indexOf(operationId) * 2 + Number(method === 'DELETE');
  const faults: string[] = [];
  for (const { operationId } of tried.toSorted((a, b) => turnOf(a) - turnOf(b))) {
    const { token } = await bodyOf(shop.anonymous.post('/v1/demo/guests'));
    await runExample(operationId, new Client(() => shop.url, token), new Map()).catch((error) =>
      faults.push(error.message),
    );
  }
  expect(faults).toEqual([]);
  expect(adminReplies.size).toBeGreaterThan(40);
});

it('says where each kind of token comes from', () => {
  const { buyer, admin } = document.components.securitySchemes;
  expect(buyer.description).toContain('POST /v1/demo/guests');
  expect(admin.description).toContain('`ADMIN_TOKEN`');
});

it('describes every error code', () => {
  const { schemas } = document.components;
  const codes = schemas.Problem.oneOf.map(({ $ref }: any) => schemas[$ref.split('/').at(-1)].properties.code.enum[0]);
  expect(codes).toEqual(Object.keys(PROBLEMS));
});

it('tells the role that a route needs', () => {
  const noteOf = (method: string, path: string) => document.paths[`/v1/admin/${path}`][method].description;
  expect(noteOf('get', 'orders')).toContain('`viewer`');
  expect(noteOf('post', 'orders/{orderId}/payments')).toContain('`shop`');
  expect(noteOf('post', 'sales')).toContain('`operator`');
  expect(noteOf('get', 'webhooks')).toContain('`ADMIN_TOKEN`');
});

it('serves a reference page that needs no other host', async () => {
  const page = await shop.anonymous.get('/docs');
  expect(page.headers['content-security-policy']).toContain("default-src 'self'");
  const files = [...page.body.matchAll(/(?:src|href)="(?!data:)([^"]+)"/g)].map(([, address]) => address);
  expect(files).toHaveLength(3);
  for (const file of files) expect(await shop.anonymous.get(`/${file}`)).toMatchObject({ status: 200 });
  expect((await shop.anonymous.get('/docs/package.json')).status).toBe(404);
});

it.each<[string, (reply: any) => object, RegExp]>([
  ['a missing field', ({ body }) => ({ body: { ...body, sku: undefined } }), /required property 'sku'/],
  ['an undocumented field', ({ body }) => ({ body: { ...body, secret: 1 } }), /additional properties/],
  ['a wrong type', ({ body }) => ({ body: { ...body, id: 1 } }), /must be string/],
  ['an undocumented status', () => ({ status: 202 }), /no status 202/],
  ['an undocumented route', () => ({ path: '/v1/nothing' }), /no such route/],
  ['an undocumented header', ({ headers }) => ({ headers: { ...headers, 'retry-after': '1' } }), /Retry-After/],
])('fails a test whose reply has %s', async (_fault, change, message) => {
  const reply = await shop.tryBuy(await shop.openSale());
  await expect(checkReply({ ...reply, ...change(reply) })).rejects.toThrow(message);
});
