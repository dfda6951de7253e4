// Installs Vendure when that is needed, and builds the plugin, which also checks its types.
import { spawnSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('.', import.meta.url)));

const modifiedMs = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (modifiedMs('node_modules/.package-lock.json') < modifiedMs('package-lock.json')) {
  // Warnings are left out, because some of Vendure's dependencies ask for a newer Node than they need.
  npm('Installing Vendure', ['ci', '--include=dev', '--ignore-scripts', '--prefer-offline', '--loglevel=error']);
}
npm('Building the Vendure plugin', ['run', '--silent', 'build']);

function npm(activity, args) {
  console.error(`${activity}…`);
  const { status, error } = spawnSync('npm', args, { stdio: ['ignore', 2, 2], shell: process.platform === 'win32' });
  if (error) console.error(`Cannot run npm: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}
