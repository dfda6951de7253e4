import { join } from 'node:path';
import { Settings } from '../../src/config/settings.js';
import { readStoredEnvironment } from '../../src/embedded/index.js';
import { type ReleasedFormat, Shop, signToken } from '../support/index.js';
import { putBlankMysqlIn } from '../support/light-servers.js';
import { History } from './history.js';
import { LEGACY_SETTINGS } from './legacies.js';

/** What is inside its stores is the same as on any other servers, so a few legacies are enough. */
export function testDataDirOf(release: ReleasedFormat): void {
  const shop = new Shop({ instances: 0, env: LEGACY_SETTINGS });
  const history = new History(shop, release, [
    'a closed sale',
    'admin keys',
    'an open sale with orders in every status',
  ]);

  beforeAll(async () => {
    await shop.open();
    // With no other setting, the service runs servers of its own and makes its own secrets.
    shop.env = { ...LEGACY_SETTINGS, PORT: '0', DATA_DIR: join(shop.dir, 'data') };
    await putBlankMysqlIn(join(shop.dir, 'data/mysql'));
    const older = await shop.addInstance({ release });
    const { ADMIN_TOKEN, JWT_SECRET } = readStoredEnvironment(new Settings(shop.env));
    Object.assign(shop, {
      admin: shop.withToken(ADMIN_TOKEN),
      buyer: (sub: string) => shop.withToken(signToken({ sub }, JWT_SECRET)),
    });
    await history.make();
    await older.stop();
    await shop.addInstance();
  }, 300_000);

  afterAll(async () => {
    // The service stops its servers first, which a kill would leave writing into the folder.
    await Promise.all(shop.instances.map((instance) => instance.stop()));
    await shop.close();
  });

  it('reads everything as it was, with the same secrets', () => history.expectAsItWas());

  it.each(history.names)('carries on with %s', (name) => history.carryOn(name));
}
