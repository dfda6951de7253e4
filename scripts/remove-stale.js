// Removes from dist what was built from a source that is gone. `nest build` can only empty all of dist, which would
// take the dashboard and the client's types too.
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

for (const folder of ['src', 'migrations']) {
  for (const name of readdirSync(join('dist', folder), { recursive: true, encoding: 'utf8' })) {
    const source = join(folder, name.replace(/\.(js|d\.ts)$/, '.ts'));
    if (!existsSync(source)) rmSync(join('dist', folder, name), { recursive: true, force: true });
  }
}
