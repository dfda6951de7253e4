/** Runs the shop that test files share, and describes it on each message. It closes when its parent disconnects. */
import { once } from 'node:events';
import { PROVIDER_SETTINGS } from '../integrate/providers.js';
import { Deployment } from './deployment.js';

const runEnded = Promise.race(['disconnect', 'SIGINT', 'SIGTERM', 'SIGHUP'].map((event) => once(process, event)));
const shop = new Deployment({ instances: 2, env: PROVIDER_SETTINGS });
const opening = shop.open();

process.on('message', () => {
  void opening.then(({ prefix, dir, env, instances }) =>
    process.send!({ prefix, dir, env, urls: instances.map(({ url }) => url), logs: shop.recentLogs() }),
  );
});
try {
  await opening;
  await runEnded;
} finally {
  await shop.close();
}
process.exit();
