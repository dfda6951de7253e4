import { join } from 'node:path';
import { Settings } from '../../src/config/settings.js';
import { readStoredEnvironment } from '../../src/embedded/index.js';
import { Shop, signToken } from '../support/index.js';
import { History, LEGACY_NAMES } from './history.js';
import { LEGACY_SETTINGS } from './legacies.js';

const shop = new Shop({ instances: 0, env: LEGACY_SETTINGS });
const history = new History(shop);

beforeAll(async () => {
  await shop.open();
  // With no other setting, the service runs servers of its own and makes its own secrets.
  shop.env = { ...LEGACY_SETTINGS, PORT: '0', DATA_DIR: join(shop.dir, 'data') };
  const release = await shop.addInstance({ release: true });
  const { ADMIN_TOKEN, JWT_SECRET } = readStoredEnvironment(new Settings(shop.env));
  Object.assign(shop, {
    admin: shop.withToken(ADMIN_TOKEN),
    buyer: (sub: string) => shop.withToken(signToken({ sub }, JWT_SECRET)),
  });
  await history.make();
  await release.stop();
  await shop.addInstance();
  // A Redis that has restarted serves a sale only once it is verified.
  for (const sale of history.sales) await shop.untilPersisted(sale);
}, 300_000);

afterAll(async () => {
  // The service stops its servers first, which a kill would leave writing into the folder.
  await Promise.all(shop.instances.map((instance) => instance.stop()));
  await shop.close();
});

describe('in a DATA_DIR of the release', () => {
  it('reads everything as it was, with the same secrets', () => history.expectAsItWas());

  it.each(LEGACY_NAMES)('carries on with %s', (name) => history.carryOn(name));

  it('has a clean audit', async () => {
    expect(await shop.cli(['audit'])).toMatchObject({ code: 0 });
  });
});
