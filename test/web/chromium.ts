import { spawnSync } from 'node:child_process';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';
import { isRoot, locate } from '../../src/embedded/commands.js';

// The shell is what Playwright itself would run: it has no windows to manage, and costs less.
const PACKAGES = ['chromium-headless-shell', 'chromium'];
const COMMANDS = [...PACKAGES, 'chromium-browser', 'google-chrome', 'google-chrome-stable'];
const MAC_APPS = ['Google Chrome', 'Chromium'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
const PATIENCE_MS = 30_000;

// Ubuntu's package of that name may be only a stub that points to a snap.
function findInstalled(): string | undefined {
  return [...COMMANDS.flatMap(locate), ...MAC_APPS].find((path) => spawnSync(path, ['--version']).status === 0);
}

function installWithApt(): string | undefined {
  const [aptGet] = isRoot() ? locate('apt-get') : [];
  if (!aptGet) return undefined;
  process.stderr.write('Installing chromium with apt, for the browser tests. This happens once.\n');
  const apt = (...args: string[]) =>
    spawnSync(aptGet, ['--yes', '--quiet', '-o', 'DPkg::Lock::Timeout=120', ...args], {
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
      stdio: ['ignore', 'ignore', 'inherit'],
    });
  apt('update');
  PACKAGES.find((name) => apt('install', '--no-install-recommends', '--no-remove', name).status === 0);
  return findInstalled();
}

const executablePath = process.env.CHROMIUM || findInstalled() || installWithApt();

if (!executablePath) {
  const message = 'Found no Chromium for the browser tests. Install Chromium or Chrome, or set CHROMIUM to its path.';
  if (process.env.CI) throw new Error(message);
  process.stderr.write(`${message} They are skipped.\n`);
}

export const describeInChromium = executablePath ? describe : describe.skip;

export interface Tab {
  page: Page;
  /** Console errors, which include failed requests and breaches of the content security policy, and uncaught errors. */
  faults: string[];
}

/** One browser for a `describe` block. Gives a function that opens an address in a fresh profile. */
export function useChromium(): (url: string, options?: BrowserContextOptions) => Promise<Tab> {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
  });
  afterEach(() => Promise.all(browser.contexts().map((context) => context.close())));
  afterAll(() => browser?.close());

  return async (url, options) => {
    const page = await browser.newPage({
      locale: 'en-GB',
      timezoneId: 'Asia/Shanghai',
      reducedMotion: 'reduce',
      ...options,
    });
    page.setDefaultTimeout(PATIENCE_MS);
    const faults: string[] = [];
    page.on('console', (message) => {
      if (message.type() === 'error') faults.push(`${message.text()} (${message.location().url})`);
    });
    page.on('pageerror', (error) => faults.push(error.message));
    await page.goto(url);
    return { page, faults };
  };
}
