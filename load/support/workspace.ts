import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Command, InvalidArgumentError } from 'commander';

/** A temporary folder, and the things to stop before it is removed. */
export class Workspace {
  readonly dir = mkdtempSync(join(tmpdir(), 'flashsale-load-'));
  private readonly undoSteps: (() => unknown)[] = [];
  private closing?: Promise<void>;

  defer(undo: () => unknown): void {
    this.undoSteps.push(undo);
  }

  close(): Promise<void> {
    return (this.closing ??= this.undoAll());
  }

  private async undoAll(): Promise<void> {
    for (let undo = this.undoSteps.pop(); undo; undo = this.undoSteps.pop()) {
      await Promise.resolve().then(undo).catch(console.error);
    }
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Exits 0 if the job says that all is well, else 1, and leaves nothing behind, also after Ctrl-C. */
export async function runAndExit(job: (workspace: Workspace) => Promise<boolean>): Promise<never> {
  const workspace = new Workspace();
  const interrupted = new Promise<false>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => resolve(false));
  });
  const isWell = await Promise.race([job(workspace), interrupted]).catch((error: Error) => {
    console.error(error.cause instanceof Error ? `${error.message}: ${error.cause.message}` : error.message);
    return false;
  });
  await workspace.close();
  process.exit(isWell ? 0 : 1);
}

/** The default export of each file in a folder, by file name. */
export async function discover<T>(folder: string): Promise<Map<string, T>> {
  const found = new Map<string, T>();
  for (const file of readdirSync(folder).sort()) {
    if (!file.endsWith('.ts')) continue;
    const module = (await import(pathToFileURL(join(folder, file)).href)) as { default: T };
    found.set(file.slice(0, -'.ts'.length), module.default);
  }
  return found;
}

export function exitingTwoOnMisuse(command: Command): Command {
  return command.showHelpAfterError().exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));
}

export function wholeNumberUpTo(max: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${max}.`);
  };
}
