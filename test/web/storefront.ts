import axe from 'axe-core';
import type { BrowserContextOptions, Locator, Page, Request } from 'playwright-core';
import { LocalServer } from '../integrate/local-server.js';
import type { DeploymentOptions } from '../support/deployment.js';
import { type Resource, signToken, unique, until, useShop } from '../support/index.js';
import { useChromium } from './chromium.js';

const PHONE = { width: 360, height: 740 };
export const TOUCH_SCREEN = { viewport: PHONE, hasTouch: true };

const SCRIPT = `
  const sale = document.querySelector('flash-sale');
  sale.getToken = async () => (await fetch('/token' + location.search)).text();
  window.checkouts = [];
  document.addEventListener('flashsale-step', ({ detail }) => (sessionStorage.steps = (sessionStorage.steps ?? '') + detail.step + ' '));
  document.addEventListener('flashsale-checkout', ({ detail }) => checkouts.push(detail));
`;
// axe takes a page with no background for white, also in a dark scheme.
const STYLE =
  'html { background: Canvas } body { max-width: 900px; margin: auto; padding: 12px; font-family: system-ui, sans-serif }';

function pageOf(serviceUrl: string, saleId: string): string {
  return `<!doctype html><html lang="en"><meta name="viewport" content="width=device-width"><title>Shop</title>
    <link rel="icon" href="data:,"><link rel="stylesheet" href="/shop.css">
    <script type="module" src="/shop.js"></script><script type="module" src="${serviceUrl}/widget.js"></script>
    <main><h1>Shop</h1><flash-sale sale="${saleId}"><a slot="sign-in" href="/login">Log in</a></flash-sale></main>`;
}

/** The policy that docs/widget.md gives. */
function policyOf(serviceUrl: string): string {
  const sources = `script-src 'self' ${serviceUrl}; connect-src 'self' ${serviceUrl}; style-src 'self'; img-src data:`;
  return `default-src 'none'; ${sources}; require-trusted-types-for 'script'; trusted-types lit-html`;
}

interface Visitor extends BrowserContextOptions {
  buyerId?: string;
  /** The instance that the page talks to. */
  serviceUrl?: string;
  /** Gives the page a clock that the test can move. */
  hasFakeClock?: boolean;
  /** What the shop's login gives, each time that it is asked. */
  token?: () => string;
  /** Runs before the page loads. */
  prepare?: (page: Page) => Promise<unknown>;
}

/** A service under `--demo`, a shop's page with the widget on another origin, and a browser, for a `describe` block. */
export function useStorefront(deployment?: DeploymentOptions) {
  const shop = useShop({ instances: [{ args: ['--demo'] }], ...deployment });
  const { open, reuseTab } = useChromium();
  const sessions = new Map<string, { token: () => string; serviceUrl: string }>();
  let site: LocalServer;

  beforeAll(async () => {
    site = await LocalServer.start((response, { url }) => {
      const { pathname, search } = new URL(url, site.url);
      const { token, serviceUrl = shop.url } = sessions.get(search) ?? {};
      const send = (type: string, body: string) =>
        response.writeHead(200, { 'content-type': type, 'content-security-policy': policyOf(serviceUrl) }).end(body);
      if (pathname === '/shop.js') return send('text/javascript', SCRIPT);
      if (pathname === '/shop.css') return send('text/css', STYLE);
      if (!token) return send('text/plain', '');
      if (pathname === '/token') return send('text/plain', token());
      return send('text/html; charset=utf-8', pageOf(serviceUrl, pathname.slice(1)));
    });
  });

  /** In the tab of the test before, unless the visitor needs a browser profile of their own. */
  async function visit(sale: { id: string }, visitor: Visitor = {}) {
    const { buyerId = unique('buyer'), token, prepare, serviceUrl = shop.url, hasFakeClock, ...options } = visitor;
    const session = `?${unique('session')}`;
    sessions.set(session, { token: token ?? (() => signToken({ sub: buyerId })), serviceUrl });
    const isOwn = hasFakeClock || Object.keys(options).length > 0;
    const tab = await (isOwn ? open('about:blank', options) : reuseTab(site.url));
    if (hasFakeClock) await installClock(tab.page);
    await prepare?.(tab.page);
    await tab.page.goto(`${site.url}/${sale.id}${session}`);
    return { ...tab, buyerId };
  }

  /** Moves the sale's clock, and has the page read its time from there. */
  async function moveClockTo(page: Page, sale: Resource, time: string): Promise<void> {
    await shop.moveClockTo(time, { sale });
    await page.route('**/v1/time', (route) => route.fulfill({ json: { now: shop.inSeconds(sale, 0) } }));
    await refresh(page);
  }

  return { shop, open, visit, moveClockTo };
}

const openRequests = new WeakMap<Page, Set<Request>>();

async function installClock(page: Page): Promise<void> {
  const open = new Set<Request>();
  openRequests.set(page, open);
  page.on('request', (request) => open.add(request));
  page.on('requestfinished', (request) => open.delete(request)).on('requestfailed', (request) => open.delete(request));
  await page.clock.install();
}

/** Skips the pauses of a page that has a fake clock, but never while a request is open, since that would time out. */
export async function hurryUntil(page: Page, condition: () => boolean | Promise<boolean>, stepMs = 500): Promise<void> {
  await until(async () => {
    if (openRequests.get(page)!.size === 0) await page.clock.fastForward(stepMs);
    return condition();
  });
}

export const onWidget = (page: Page, code: string) => page.evaluate(`document.querySelector('flash-sale').${code}`);

/** Spares a test the wait for the next poll. */
export const refresh = (page: Page) => onWidget(page, 'refresh()');

/** Refreshes until the text or the element shows. The service may answer from what it read a moment ago. */
export async function comesToShow(page: Page, wanted: string | RegExp | Locator): Promise<void> {
  const element = typeof wanted === 'string' || wanted instanceof RegExp ? page.getByText(wanted) : wanted;
  await until(async () => {
    await refresh(page);
    await element.first().waitFor({ timeout: 500 });
    return true;
  });
}

/** By keyboard, since a test clicks faster than the widget lets one spot do two things. It waits until the button is live. */
export const press = (within: Page | Locator, name: string | RegExp) =>
  within.getByRole('button', { name, exact: true, disabled: false }).press('Enter');

export const stepsOf = (page: Page) => page.evaluate<string>(`(sessionStorage.steps ?? '').trim()`);

export const checkoutsOf = (page: Page) => page.evaluate<any[]>('checkouts');

export async function secondTab(page: Page): Promise<Page> {
  const [tab] = await Promise.all([page.waitForEvent('popup'), page.evaluate('void open(location.href)')]);
  return tab;
}

/** Fails on any finding by axe, or if the page is wider than a phone. It is slow, so call it once for a kind of screen. */
export async function inspect(page: Page, state: string): Promise<void> {
  await page.evaluate(`window.axe || void (() => { ${axe.source} })()`);
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run({ preload: false, resultTypes: ['violations'] })`,
  );
  expect(violations.map(({ id, nodes }) => `${state}: ${id}: ${nodes[0]!.html} ${nodes[0]!.failureSummary}`)).toEqual(
    [],
  );

  const viewport = page.viewportSize()!;
  await page.setViewportSize(PHONE);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.width);
  await page.setViewportSize(viewport);
}
