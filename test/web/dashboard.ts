import type { BrowserContextOptions, Locator, Page } from 'playwright-core';
import type { DeploymentOptions } from '../support/deployment.js';
import { ADMIN_TOKEN, useShop } from '../support/index.js';
import { useChromium } from './chromium.js';

type Within = Page | Locator;

export const button = (within: Within, name: string) => within.getByRole('button', { name, exact: true });
export const field = (within: Within, name: string) => within.getByRole('textbox', { name, exact: true });
export const group = (within: Within, name: string) => within.getByRole('group', { name, exact: true });
export const picker = (within: Within, name: string) => within.getByRole('combobox', { name, exact: true });
export const panel = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
export const link = (within: Within, name: string) => within.getByRole('link', { name, exact: true });
export const row = (page: Page, text: string) => page.getByRole('row').filter({ hasText: text });
export const tab = (page: Page, name: string) => page.getByRole('tab', { name });
export const shows = (within: Within, text: string | RegExp) => within.getByText(text).first().waitFor();
export const untilFocused = (element: Locator) => element.and(element.page().locator(':focus')).waitFor();

/** A dialog takes the focus on a timer. If that fires in the middle of a `fill`, the text goes to the wrong field. */
export async function openDialog(opener: Locator): Promise<void> {
  await opener.click();
  await opener.page().getByRole('dialog').locator(':focus').waitFor();
}

/** Presses a button of the open dialog, and waits for the dialog to close. */
export async function submit(page: Page, name: string): Promise<void> {
  await button(page.getByRole('dialog'), name).click();
  await page.getByRole('dialog').waitFor({ state: 'hidden' });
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

/** The service does its part of the next POST to this address. */
export async function loseReply(page: Page, pattern: string): Promise<void> {
  let isLost = false;
  await page.route(pattern, async (route) => {
    if (isLost || route.request().method() !== 'POST') return route.continue();
    isLost = true;
    await route.fetch();
    await route.abort();
  });
}

/** A service under `--demo` and a browser, for a `describe` block. */
export function useDashboard(deployment?: DeploymentOptions) {
  const shop = useShop({ instances: [{ args: ['--demo'] }], ...deployment });
  const { open, reuseTab } = useChromium();

  /** With `options`, even empty ones, it takes a fresh profile and goes through the form. */
  async function signIn(path: string, token = ADMIN_TOKEN, options?: BrowserContextOptions) {
    const url = `${shop.url}/admin${path}`;
    const opened = await (options ? open(url, options) : reuseTab(shop.url));
    const { page } = opened;
    if (options) {
      await page.locator('input[type=password]').fill(token);
      await page.keyboard.press('Enter');
    } else {
      await page.evaluate(`sessionStorage.setItem('flashsale.adminToken', ${JSON.stringify(token)})`);
      await page.goto(url);
    }
    await page.getByRole('banner').waitFor();
    return opened;
  }

  return { shop, open, signIn };
}
