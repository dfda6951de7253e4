import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Settings } from '../config/settings.js';
import { generateMissingSecrets } from './secrets.js';

it('uses the secrets that release 0.1.0 stored, and leaves their file as it is', () => {
  const dir = mkdtempSync(join(tmpdir(), 'flashsale-secrets-'));
  const [ADMIN_TOKEN, JWT_SECRET] = ['a1'.repeat(24), 'b2'.repeat(24)];
  const stored = `{\n  "ADMIN_TOKEN": "${ADMIN_TOKEN}",\n  "JWT_SECRET": "${JWT_SECRET}"\n}\n`;
  writeFileSync(join(dir, 'secrets.json'), stored);
  try {
    expect(generateMissingSecrets(new Settings({ DATA_DIR: dir }))).toEqual({ ADMIN_TOKEN, JWT_SECRET });
    expect(readFileSync(join(dir, 'secrets.json'), 'utf8')).toBe(stored);
  } finally {
    rmSync(dir, { recursive: true });
  }
});
