import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { readEnvironment, SettingError } from '../config/environment.js';
import { isExecutable, locate, run } from './commands.js';
import { tryLock } from './folder-lock.js';
import { availableInstallers, manualInstructions } from './installers.js';
import { type ProgramName, PROGRAMS, type Say } from './program-catalog.js';

const sayOnStderr: Say = (line) => process.stderr.write(`${line}\n`);

/** The paths of the programs, which are installed first if this machine lacks them. */
export async function findPrograms<Name extends ProgramName>(
  names: Name[],
  say: Say = sayOnStderr,
): Promise<Record<Name, string>> {
  const paths = {} as Record<Name, string>;
  for (const name of names) paths[name] = (await findInstalled(name)) ?? (await installOnce(name, say));
  return paths;
}

function cacheDir(): string {
  return resolve(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'flashsale');
}

/** A link that is made last, so that half an installation is never found. */
function cachedLink(name: ProgramName): string {
  return join(cacheDir(), 'bin', name);
}

async function findInstalled(name: ProgramName): Promise<string | undefined> {
  const { variable, commands } = PROGRAMS[name];
  const chosen = readEnvironment()[variable];
  if (chosen) {
    if (!isExecutable(chosen)) throw new SettingError(variable, `must be the path of a program, but is ${chosen}`);
    return resolve(chosen);
  }
  for (const path of [...commands.flatMap(locate), cachedLink(name)]) {
    if (await isUsable(name, path)) return path;
  }
  return undefined;
}

async function isUsable(name: ProgramName, path: string): Promise<boolean> {
  return isExecutable(path) && run(path, ['--version']).then(PROGRAMS[name].isRecentEnough, () => false);
}

async function installOnce(name: ProgramName, say: Say): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    const lock = await tryLock(join(cacheDir(), 'lock'), 'install');
    if (lock.kind === 'busy') {
      if (attempt === 1) say(`Waiting for process ${lock.holder.pid}, which is installing into ${cacheDir()}`);
      continue;
    }
    try {
      return (await findInstalled(name)) ?? (await install(name, say));
    } finally {
      lock.release();
    }
  }
}

async function install(name: ProgramName, say: Say): Promise<string> {
  const link = cachedLink(name);
  mkdirSync(dirname(link), { recursive: true });
  const failures: string[] = [];
  for (const installer of availableInstallers(name, cacheDir())) {
    say(`Installing ${name} ${installer.description}. This happens once.`);
    rmSync(link, { force: true });
    try {
      symlinkSync(await installer.install(), link);
      if (await isUsable(name, link)) return link;
      failures.push(`The ${name} installed ${installer.description} is too old or does not run.`);
    } catch (error) {
      failures.push((error as Error).message);
    }
  }
  throw new Error(
    [`Found no usable ${name}, and could not install one.`, ...failures, manualInstructions(name)].join('\n'),
  );
}
