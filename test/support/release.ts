import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export interface BuildChoice {
  /** Runs the last release in place of this code. `TEST_RELEASE=1` makes that the default. */
  release?: boolean;
}

/** The instances of the release, whose replies follow its own OpenAPI document. */
export const releaseUrls = new Set<string>();

let releaseDir: string | undefined;

export function isRelease({ release = process.env.TEST_RELEASE === '1' }: BuildChoice): boolean {
  return release;
}

/** A file of the release, which is built when it is first needed on a machine. */
export function releasePath(path: string): string {
  const script = join(import.meta.dirname, '../../scripts/release.js');
  releaseDir ??= execFileSync(process.execPath, [script], { encoding: 'utf8', env: process.env }).trim();
  return join(releaseDir, path);
}
