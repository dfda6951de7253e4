import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { isExecutable, isRoot, locate, run } from './commands.js';
import { type ProgramName, PROGRAMS } from './program-catalog.js';

export interface Installer {
  /** Completes "Installing <program> …". */
  description: string;
  /** Resolves to the path of the program. */
  install: () => Promise<string>;
}

/** The ways in which this user can install a program here, the least intrusive first. */
export function availableInstallers(name: ProgramName, cacheDir: string): Installer[] {
  const conda = ['micromamba', 'mamba', 'conda'].flatMap(locate)[0] ?? condaFromShellHook();
  const [aptGet] = isRoot() ? locate('apt-get') : [];
  const [brew] = isRoot() ? [] : locate('brew');
  const { apt } = PROGRAMS[name];
  return [
    ...(conda ? [condaInstaller(conda, name, join(cacheDir, 'conda', name))] : []),
    ...(aptGet && apt ? [aptInstaller(aptGet, apt)] : []),
    ...(brew ? [brewInstaller(brew, name)] : []),
  ];
}

export function manualInstructions(name: ProgramName): string {
  const { debianPackage, docker, brew, variable } = PROGRAMS[name];
  return [
    'Install it with one of these commands, then try again:',
    ...(debianPackage ? [`  sudo apt-get install ${debianPackage}`] : []),
    `  brew install ${brew} && brew link --force ${brew}`,
    `Or install micromamba, which needs no root and lets flashsale fetch it, or set ${variable} to a copy.`,
    ...(docker ? [`Or use Docker: ${docker}`] : []),
  ].join('\n');
}

// Their shell hooks define a function in place of a PATH entry.
function condaFromShellHook(): string | undefined {
  return [process.env.MAMBA_EXE, process.env.CONDA_EXE].find((path) => path && isExecutable(path));
}

function condaInstaller(conda: string, name: ProgramName, prefix: string): Installer {
  return {
    description: `from conda-forge into ${prefix}`,
    async install() {
      rmSync(prefix, { recursive: true, force: true });
      const channel = ['--override-channels', '--channel', 'conda-forge'];
      await run(conda, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, PROGRAMS[name].conda]);
      return join(prefix, 'bin', name);
    },
  };
}

function aptInstaller(aptGet: string, apt: { package: string; installs: string }): Installer {
  return {
    description: `with apt (package ${apt.package}, which adds no system service)`,
    async install() {
      const env = { DEBIAN_FRONTEND: 'noninteractive' };
      const options = ['--yes', '--quiet', '--no-install-recommends', '--no-remove', '-o', 'DPkg::Lock::Timeout=120'];
      const install = (): Promise<string> => run(aptGet, ['install', ...options, apt.package], { env });
      // A fresh image has no package lists, and an old one has lists of files that are gone.
      await install().catch(() => run(aptGet, ['update', '--quiet'], { env }).then(install));
      return apt.installs;
    },
  };
}

function brewInstaller(brew: string, name: ProgramName): Installer {
  const formula = PROGRAMS[name].brew;
  return {
    description: `with Homebrew (formula ${formula})`,
    async install() {
      await run(brew, ['install', formula]);
      return join(await run(brew, ['--prefix', formula]), 'bin', name);
    },
  };
}
