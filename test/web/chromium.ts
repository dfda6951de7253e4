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

// With no graphics card, each of their frames is drawn by a core that the service needs.
const STOP_SPINNERS = `{
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('*, ::before, ::after { animation: none !important; transition: none !important; caret-color: transparent !important }');
  document.adoptedStyleSheets.push(sheet);
}`;
// No page lives long enough to repay V8's top tier, and no core is free to help with its garbage.
const V8_FLAGS = '--no-turbofan --single-threaded-gc --min-semi-space-size=32';
const FLAGS = ['--disable-gpu', '--in-process-gpu', '--disable-smooth-scrolling', `--js-flags=${V8_FLAGS}`];
const BLANK_PATH = '/healthz';
const VIEWPORT = { width: 1280, height: 720 };
const PROFILE = { viewport: VIEWPORT, locale: 'en-GB', timezoneId: 'Asia/Shanghai', reducedMotion: 'reduce' } as const;

/**
 * One browser for a `describe` block. A page that is slow to load can stay loaded from one test to the next:
 * `reset` then undoes what a test has left in it.
 */
export function useChromium(reset?: (page: Page) => Promise<void>) {
  let browser: Browser;
  let kept: Page | undefined;
  let isKeptInUse = false;

  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: FLAGS });
  });
  afterEach(async () => {
    const others = browser.contexts().filter((context) => context !== kept?.context());
    await Promise.all(others.map((context) => context.close()));
    if (!isKeptInUse) return;
    isKeptInUse = false;
    await leave(kept!, reset);
  });
  afterAll(() => browser?.close());

  /** Opens an address in a fresh profile. */
  async function open(url: string, options?: BrowserContextOptions): Promise<Tab> {
    const tab = watch(await browser.newPage({ ...PROFILE, ...options }));
    await tab.page.goto(url);
    return tab;
  }

  /**
   * The tab of the test before, on a blank page of this service and with empty storage, or as `reset` left it. It has the scripts compiled
   * already, which is most of what a short test costs. A second call in one test gives a fresh profile.
   */
  async function reuseTab(serviceUrl: string): Promise<Tab> {
    const blank = serviceUrl + BLANK_PATH;
    if (isKeptInUse) return open(blank);
    isKeptInUse = true;
    if (!kept) {
      kept = await browser.newPage(PROFILE);
      await kept.addInitScript(STOP_SPINNERS);
    }
    if (!reset) {
      if (kept.url() !== blank) await kept.goto(blank);
      await kept.evaluate('localStorage.clear(), sessionStorage.clear()');
    }
    return watch(kept);
  }

  return { open, reuseTab };
}

function watch(page: Page): Tab {
  page.setDefaultTimeout(PATIENCE_MS);
  const faults: string[] = [];
  page.on('console', (message) => {
    if (message.type() === 'error') faults.push(`${message.text()} (${message.location().url})`);
  });
  page.on('pageerror', (error) => faults.push(error.message));
  return { page, faults };
}

/** Staying on the same origin keeps the process that has the compiled scripts. */
async function goToBlank(page: Page): Promise<void> {
  await page.goto(new URL(BLANK_PATH, page.url()).href);
}

async function leave(page: Page, reset = goToBlank): Promise<void> {
  for (const event of ['console', 'pageerror', 'request', 'response', 'dialog']) page.removeAllListeners(event);
  await page.unrouteAll({ behavior: 'ignoreErrors' });
  await reset(page);
  await page.setViewportSize(VIEWPORT);
  await page.mouse.move(0, 0);
}
