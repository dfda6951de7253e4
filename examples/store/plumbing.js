// What a real store gets from its web framework and its database.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';

/** A save replaces the file in one step, so the changes made between two `await`s are one transaction. */
export function openDatabase(name, initial) {
  const file = join(process.env.DATA_DIR, name);
  const data = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : initial;
  const save = () => {
    writeFileSync(`${file}.new`, JSON.stringify(data), { mode: 0o600 });
    renameSync(`${file}.new`, file);
  };
  return { data, save };
}

/** Listens on loopback only. What a POST has changed is saved before it is answered. */
export function serve(name, save, routes) {
  async function answer(request) {
    const { method, url, headers } = request;
    const [, path, id] = url.split('?')[0].split('/');
    const handle = routes[`${method} /${path}${id ? '/:id' : ''}`];
    if (!handle) return refuse(404, 'There is no such page.');
    const body = await text(request);
    const reply = await handle({ id, headers, body, form: Object.fromEntries(new URLSearchParams(body)) });
    if (method === 'POST') save();
    return reply ?? { status: 204 };
  }

  const server = createServer(async (request, response) => {
    const { status, headers, body } = await answer(request).catch((error) => {
      console.error(`${request.method} ${request.url}: ${error.message}`);
      return refuse(500, 'That did not work. Please try again.');
    });
    response.writeHead(status ?? 200, headers).end(body);
  });
  server.listen(Number(process.env.PORT), '127.0.0.1', () => {
    console.error(`${name} is listening on http://127.0.0.1:${server.address().port}`);
  });
}

/** A GET, or with a body a POST. */
export async function callJson(url, body) {
  const response = await fetch(url, {
    ...(body && { method: 'POST', body: JSON.stringify(body) }),
    signal: AbortSignal.timeout(30_000),
  });
  const reply = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return reply && JSON.parse(reply);
}

export const html = (body, status) => ({ status, headers: { 'content-type': 'text/html; charset=utf-8' }, body });
export const json = (value) => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) });
export const redirect = (location, headers) => ({ status: 303, headers: { location, ...headers } });
export const refuse = (status, message) => html(page(message, '<a href="/">Back</a>'), status);

export const escape = (value) => value.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
export const money = (cents) => `$${(cents / 100).toFixed(2)}`;

export function page(title, content) {
  return `<!doctype html><html lang="en"><title>${title}</title>
    <meta name="viewport" content="width=device-width" /><link rel="icon" href="data:," />
    <body style="font-family: system-ui; max-width: 60rem; margin: auto; padding: 1rem"><h1>${title}</h1>${content}`;
}
