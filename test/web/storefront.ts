import { join } from 'node:path';
import axe from 'axe-core';
import type { BrowserContextOptions, Page } from 'playwright-core';
import { LocalServer } from '../integrate/local-server.js';
import type { DeploymentOptions } from '../support/deployment.js';
import { type Resource, signToken, unique, useShop } from '../support/index.js';
import { useChromium } from './chromium.js';

const PHONE = { width: 360, height: 740 };

const SCRIPT = `
  const sale = document.querySelector('flash-sale');
  sale.getToken = async () => (await fetch('/token' + location.search)).text();
  window.checkouts = [];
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
  /** What the shop's login gives, each time that it is asked. */
  token?: () => string;
  /** Runs before the page loads. */
  prepare?: (page: Page) => Promise<unknown>;
}

/** A service under `--demo`, a shop's page with the widget on another origin, and a browser, for a `describe` block. */
export function useStorefront(deployment?: DeploymentOptions) {
  const shop = useShop({ instances: [{ args: ['--demo'], env: { CORS_ORIGINS: '*' } }], ...deployment });
  const { open } = useChromium();
  const logins = new Map<string, () => string>();
  let site: LocalServer;

  beforeAll(async () => {
    site = await LocalServer.start((response, { url }) => {
      const { pathname, search } = new URL(url, site.url);
      const send = (type: string, body: string) =>
        response.writeHead(200, { 'content-type': type, 'content-security-policy': policyOf(shop.url) }).end(body);
      if (pathname === '/token') return send('text/plain', logins.get(search)!());
      if (pathname === '/shop.js') return send('text/javascript', SCRIPT);
      if (pathname === '/shop.css') return send('text/css', STYLE);
      return send('text/html; charset=utf-8', pageOf(shop.url, pathname.slice(1)));
    });
  });

  async function visit(sale: Resource, { buyerId = unique('buyer'), token, prepare, ...options }: Visitor = {}) {
    const session = `?${unique('session')}`;
    logins.set(session, token ?? (() => signToken({ sub: buyerId })));
    const tab = await open('about:blank', options);
    await prepare?.(tab.page);
    await tab.page.goto(`${site.url}/${sale.id}${session}`);
    return { ...tab, buyerId };
  }

  return { shop, open, visit };
}

export const onWidget = (page: Page, code: string) => page.evaluate(`document.querySelector('flash-sale').${code}`);

/** Spares a test the wait for the next poll. */
export const refresh = (page: Page) => onWidget(page, 'refresh()');

export const checkoutsOf = (page: Page) => page.evaluate<any[]>('checkouts');

export async function secondTab(page: Page): Promise<Page> {
  const [tab] = await Promise.all([page.waitForEvent('popup'), page.evaluate('void open(location.href)')]);
  return tab;
}

/**
 * Fails on any finding by axe, or if the page is wider than a phone.
 * With SCREENSHOTS set to a folder, it also saves this state there, in both languages.
 */
export async function inspect(page: Page, state: string): Promise<void> {
  await page.evaluate(`window.axe || void (() => { ${axe.source} })()`);
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run({ preload: false, resultTypes: ['violations'] })`,
  );
  expect(violations.map(({ id, nodes }) => `${state}: ${id}: ${nodes[0]!.html} ${nodes[0]!.failureSummary}`)).toEqual(
    [],
  );

  const viewport = page.viewportSize()!;
  const save = async (width: string) => {
    const folder = process.env.SCREENSHOTS;
    if (!folder) return;
    for (const language of ['zh', 'en']) {
      await onWidget(page, `lang = '${language}'`);
      await page.screenshot({ path: join(folder, `${state}.${language}.${width}.png`), fullPage: true });
    }
  };
  await save('wide');
  await page.setViewportSize(PHONE);
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.width);
  await save('phone');
  await page.setViewportSize(viewport);
}
