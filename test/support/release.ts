import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

/** Each stands for the last release that wrote it. scripts/release.js knows their commits. */
export type ReleasedFormat = 1 | 2;

const LAST_RELEASED_FORMAT = 2;

export interface BuildChoice {
  /** Runs the release of this format in place of this code, or with `true` the last. `TEST_RELEASE=1` makes `true` the default. */
  release?: boolean | ReleasedFormat;
}

/** The instances of a release, whose replies follow its own OpenAPI document. */
export const releaseUrls = new Set<string>();

const outputs: Record<string, string> = {};

export function isRelease({ release = process.env.TEST_RELEASE === '1' }: BuildChoice): boolean {
  return release !== false;
}

/** A file of a release, which is built when it is first needed on a machine. */
export function releasePath(path: string, { release }: BuildChoice = {}): string {
  const format = typeof release === 'number' ? release : LAST_RELEASED_FORMAT;
  return join(outputOf('../../scripts/release.js', String(format)), path);
}

/** A release's `flashsale` command, joined into one file as bundle.js does with this code. */
export function releaseBundle(build: BuildChoice): string {
  return outputOf('bundle-release.js', releasePath('.', build));
}

function outputOf(script: string, argument: string): string {
  const args = [join(import.meta.dirname, script), argument];
  return (outputs[args.join()] ??= execFileSync(process.execPath, args, { encoding: 'utf8', env: process.env }).trim());
}
