import { readFileSync } from 'node:fs';
import type { AxeResults } from 'axe-core';
import type { APIResponse, BrowserContextOptions, Locator, Page } from 'playwright-core';
import type { DeploymentOptions } from '../support/deployment.js';
import { ADMIN_TOKEN, until, useShop } from '../support/index.js';
import { useChromium } from './chromium.js';

type Within = Page | Locator;

/** For a new sale, whose own start is the next full hour, which could come during the test. */
export const FAR_AHEAD = '2099-01-01 20:00';

const PATIENCE_MS = 30_000;
const REFRESH_EVERY_MS = 400;
const USUAL = { language: 'en', timeZone: 'Asia/Shanghai' };

// Notes the timers on which the page reads its figures again, so that `refreshUntil` can run them early.
const NOTE_POLLS = `{
  const [start, stop] = [setInterval, clearInterval];
  window.polls = new Map();
  window.setInterval = (read, ms) => {
    const timer = start(read, ms);
    if (ms >= 2000 && ms <= 15000) polls.set(timer, read);
    return timer;
  };
  window.clearInterval = (timer) => (polls.delete(timer), stop(timer));
}`;

// A page that is transparent is laid out and takes clicks like any other, but is never drawn.
const SKIP_DRAWING = `{
  window.undrawn = new CSSStyleSheet();
  undrawn.replaceSync('html { opacity: 0 }');
  document.adoptedStyleSheets.push(undrawn);
}`;

/** Playwright's own wait looks only twice a second after its first quarter, which most changes outlast. */
async function untilVisible(element: Locator, isWanted = true): Promise<void> {
  await until(async () => {
    if ((await element.isVisible()) !== isWanted)
      throw new Error(`${element.toString()} is ${isWanted ? 'not' : 'still'} visible`);
    return true;
  }, PATIENCE_MS);
}

export const button = (within: Within, name: string) => within.getByRole('button', { name, exact: true });
export const field = (within: Within, name: string) => within.getByRole('textbox', { name, exact: true });
export const group = (within: Within, name: string) => within.getByRole('group', { name, exact: true });
export const picker = (within: Within, name: string) => within.getByRole('combobox', { name, exact: true });
export const panel = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
export const link = (within: Within, name: string) => within.getByRole('link', { name, exact: true });
export const row = (page: Page, text: string) => page.getByRole('row').filter({ hasText: text });
export const tab = (page: Page, name: string) => page.getByRole('tab', { name });
export const shows = (within: Within, text: string | RegExp) => untilVisible(within.getByText(text).first());
export const untilFocused = (element: Locator) => element.and(element.page().locator(':focus')).waitFor();

/** A dialog takes the focus on a timer. If that fires in the middle of a `fill`, the text goes to the wrong field. */
export async function openDialog(opener: Locator): Promise<void> {
  await opener.click();
  await opener.page().getByRole('dialog').locator(':focus').waitFor();
}

/** Presses a button of the open dialog, and waits for the dialog to close. */
export async function submit(page: Page, name: string): Promise<void> {
  await button(page.getByRole('dialog'), name).click();
  await untilVisible(page.locator('[role=dialog]').first(), false);
}

/** Answers the question that stands above a form. */
export async function answer(page: Page, question: string, name: string): Promise<void> {
  const dialog = page.getByRole('dialog', { name: question });
  await button(dialog, name).click();
  await dialog.waitFor({ state: 'hidden' });
}

export async function chooseFromMenu(page: Page, name: string, menu = 'More'): Promise<void> {
  await button(page, menu).click();
  await page.getByRole('menuitem', { name }).click();
}

/** As with a dialog, the rule's first field takes the focus on a timer. */
export async function chooseRule(page: Page, name: string, menu = 'More rules'): Promise<void> {
  await chooseFromMenu(page, name, menu);
  await page.locator('[data-rule]:focus').waitFor();
}

/** Fills text fields by their labels. */
export async function fill(within: Within, values: Record<string, string>): Promise<void> {
  for (const [name, value] of Object.entries(values)) await field(within, name).fill(value);
}

export function pickFile(page: Page, name: string, content: string | Buffer): Promise<void> {
  const file = { name, mimeType: 'text/plain', buffer: Buffer.from(content) };
  return page.getByRole('dialog').locator('input[type=file]').setInputFiles(file);
}

/** The service does its part of the next change that is sent to this address. */
export async function loseReply(page: Page, pattern: string): Promise<{ lost: Promise<APIResponse> }> {
  let isLost = false;
  let keep: (reply: APIResponse) => void;
  const lost = new Promise<APIResponse>((resolve) => (keep = resolve));
  await page.route(pattern, async (route) => {
    if (isLost || route.request().method() === 'GET') return route.continue();
    isLost = true;
    keep(await route.fetch());
    await route.abort();
  });
  return { lost };
}

export async function expectAccessible(page: Page): Promise<void> {
  await page.evaluate(readFileSync(require.resolve('axe-core/axe.min.js'), 'utf8'));
  await page.evaluate('undrawn.disabled = true');
  const { violations } = await page.evaluate<AxeResults>(`axe.run({ preload: false, resultTypes: ['violations'] })`);
  await page.evaluate('undrawn.disabled = false');
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0]!.html} ${nodes[0]!.failureSummary}`)).toEqual([]);
}

/** Waits for something that the page learns only by polling, without waiting for its timers. */
export async function refreshUntil(page: Page, awaited: Promise<unknown>): Promise<void> {
  const refresh = () => void page.evaluate('[...polls.values()].forEach((read) => read())').catch(() => {});
  const timer = setInterval(refresh, REFRESH_EVERY_MS);
  refresh();
  await awaited.finally(() => clearInterval(timer));
}

/** As a link does. Loading the dashboard anew costs more than most tests. */
export async function visit(page: Page, path: string): Promise<void> {
  await page.evaluate(`history.pushState(null, '', ${JSON.stringify(`/admin${path}`)})`);
}

/** Signing out drops all that the page has read and shown. The form goes first, since it would ask about unsaved work. */
async function signOut(page: Page): Promise<void> {
  await visit(page, '/nowhere');
  await untilVisible(page.locator('form:not([class*=Paper])').first(), false);
  await page.evaluate(`document.querySelector('.tabler-icon-logout')?.closest('button').click()`);
}

async function sendToken(page: Page, token: string): Promise<void> {
  await page.locator('input[type=password]').fill(token);
  await page.keyboard.press('Enter');
  await page.locator('header').first().waitFor();
}

interface Operator extends Partial<typeof USUAL> {
  token?: string;
}

/** A service and a browser, for a `describe` block. */
export function useDashboard(deployment?: DeploymentOptions) {
  const shop = useShop(deployment);
  const { open, reuseTab } = useChromium(signOut);

  /** In the tab of the test before. */
  async function signIn(path: string, { token = ADMIN_TOKEN, ...preferences }: Operator = {}) {
    const { language, timeZone } = { ...USUAL, ...preferences };
    const opened = await reuseTab(shop.url);
    const { page } = opened;
    if (page.url() === 'about:blank') {
      await page.addInitScript(NOTE_POLLS + SKIP_DRAWING);
      await page.goto(`${shop.url}/admin/nowhere`);
    }
    await sendToken(page, token);
    const stored = await page.evaluate<Record<string, string>>('({ ...localStorage })');
    if ((stored['flashsale.language'] ?? USUAL.language) !== language)
      await page.locator(`button[lang=${language}]`).click();
    if ((stored['flashsale.timeZone'] ?? USUAL.timeZone) !== timeZone) {
      await page.locator('header input').fill(timeZone);
      await page.keyboard.press('Enter');
    }
    await visit(page, path);
    return opened;
  }

  /** In a fresh profile, which opens the address itself. */
  async function signInAnew(path: string, token = ADMIN_TOKEN, profile?: BrowserContextOptions) {
    const opened = await open(`${shop.url}/admin${path}`, profile);
    await sendToken(opened.page, token);
    return opened;
  }

  return { shop, open, signIn, signInAnew };
}
