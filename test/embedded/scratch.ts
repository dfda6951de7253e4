import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Gives new folders and takes steps to undo, both of which end with the test. Call it at the top of a file. */
export function useScratch() {
  const undoSteps: (() => unknown)[] = [];
  afterEach(async () => {
    for (const undo of undoSteps.splice(0).reverse()) await undo();
  });
  return {
    folder() {
      const dir = mkdtempSync(join(tmpdir(), 'flashsale-embedded-'));
      undoSteps.push(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
      return dir;
    },
    defer: (undo: () => unknown) => void undoSteps.push(undo),
    async running<T extends { stop: () => Promise<unknown> }>(starting: Promise<T>) {
      const started = await starting;
      undoSteps.push(() => started.stop());
      return started;
    },
  };
}

export function writeScript(path: string, body: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`);
  chmodSync(path, 0o755);
  return path;
}
