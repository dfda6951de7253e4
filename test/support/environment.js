import { createRequire } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { TestEnvironment } from 'jest-environment-node';

// As in bundle-main.cjs: each test file loads its code anew, and runs it only briefly.
if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=2000000 --no-parallel-scavenge');

const keptByWorker = new Map();
const requireOutside = createRequire(import.meta.url);

/** Adds the service's logs to a failure, and lets no process outlive its test file. */
export default class ShopEnvironment extends TestEnvironment {
  deployments = new Set();

  async setup() {
    await super.setup();
    this.global.openDeployments = this.deployments;
    // Jest gives each file fresh modules. These two let a worker's files share what is slow to make.
    this.global.requireOutside = (name) => requireOutside(name);
    this.global.keepInWorker = (key, make) => keptByWorker.get(key) ?? keptByWorker.set(key, make()).get(key);
  }

  async handleTestEvent({ name, test }) {
    if (name === 'test_done') await Promise.allSettled([...this.deployments].map((shop) => shop.retireSales?.(test)));
    // A test starts with the error of a `beforeAll` that has failed.
    const hasFailed = name === 'test_fn_failure' || (name === 'test_start' && test.errors.length > 0);
    if (!hasFailed || this.deployments.size === 0) return;
    const logs = (await Promise.all([...this.deployments].map(async (deployment) => deployment.recentLogs()))).join(
      '\n',
    );
    // A file's tests share their shop, so one copy of the same lines is enough.
    if (logs !== this.logsShown) test.errors.push([{ message: '', stack: `Logs of the service:\n${logs}` }]);
    this.logsShown = logs;
  }

  async teardown() {
    await Promise.allSettled([...this.deployments].map((deployment) => deployment.close()));
    await super.teardown();
  }
}
