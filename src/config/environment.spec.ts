import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readEnvironment, readVariable } from './environment.js';

function environmentWith(file: string | Buffer) {
  const [home, dir] = [process.cwd(), mkdtempSync(join(tmpdir(), 'flashsale-env-'))];
  writeFileSync(join(dir, '.env'), file);
  process.chdir(dir);
  try {
    return readEnvironment();
  } finally {
    process.chdir(home);
    rmSync(dir, { recursive: true });
  }
}

it.each([
  ['a line of spaces above a setting', 'JWT_AUDIENCE=buyers\n   \nJWT_ISSUER=mall\n'],
  ['indented lines', '\tJWT_AUDIENCE=buyers\n  # Who signs\n  JWT_ISSUER=mall'],
  ['a byte order mark and CRLF', '\uFEFFJWT_AUDIENCE=buyers\r\nJWT_ISSUER=mall\r\n'],
  ['export, quotes and comments', 'export JWT_AUDIENCE="buyers" # ours\nJWT_ISSUER = \'mall\'\n'],
])('reads a .env with %s', (_form, file) => {
  expect(environmentWith(file)).toMatchObject({ JWT_AUDIENCE: 'buyers', JWT_ISSUER: 'mall' });
});

it('keeps a value in single quotes as typed, and a key over several lines', () => {
  expect(environmentWith('JWT_SECRET=\'a#b$PATH\\r=\'\nJWT_PUBLIC_KEY="one\ntwo"')).toMatchObject({
    JWT_SECRET: 'a#b$PATH\\r=',
    JWT_PUBLIC_KEY: 'one\ntwo',
  });
});

it("prefers the process's own variable", () => {
  expect(environmentWith('PATH=/nowhere').PATH).toBe(process.env.PATH);
});

it('refuses a .env in UTF-16, whose settings would be lost', () => {
  expect(() => environmentWith(Buffer.from('\uFEFFJWT_ISSUER=mall', 'utf16le'))).toThrow('.env must be saved as UTF-8');
});

it('refuses a value that is not UTF-8, but not such a comment', () => {
  const environment = environmentWith(Buffer.from('# Schlüssel\nJWT_ISSUER=mall\nJWT_AUDIENCE=Käufer', 'latin1'));
  expect(readVariable(environment, 'JWT_ISSUER', String)).toBe('mall');
  expect(() => readVariable(environment, 'JWT_AUDIENCE', String)).toThrow('JWT_AUDIENCE is not UTF-8');
});
