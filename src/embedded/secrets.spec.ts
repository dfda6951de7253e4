import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Settings } from '../config/settings.js';
import { generateMissingSecrets } from './secrets.js';

const DATA_DIR = mkdtempSync(join(tmpdir(), 'flashsale-'));
afterAll(() => rmSync(DATA_DIR, { recursive: true }));

it('makes a secret anew once its line is deleted, beside the old one as the secondary, and keeps the other', () => {
  const first = generateMissingSecrets(new Settings({ DATA_DIR }));
  const path = join(DATA_DIR, 'secrets.json');
  const { JWT_SECRET: old, ...others } = JSON.parse(readFileSync(path, 'utf8'));
  writeFileSync(path, JSON.stringify(others));

  const given = { DATA_DIR, JWT_SECRET_SECONDARY: old };
  const { jwt, adminToken } = new Settings({ ...given, ...generateMissingSecrets(new Settings(given)) });

  expect([adminToken, jwt.secondarySecret]).toEqual([first.ADMIN_TOKEN, first.JWT_SECRET]);
  expect(jwt.secret).toHaveLength(old.length);
  expect(jwt.secret).not.toBe(old);
});
