export type ProgramName = 'redis-server' | 'mysqld' | 'k6' | 'prometheus';

/** Receives a line of progress for the user. */
export type Say = (line: string) => void;

interface Program {
  /** Names a copy to use in place of any other. */
  variable: string;
  commands: string[];
  /** Judges the output of `--version`, so that an old copy on PATH is passed over. */
  isRecentEnough: (banner: string) => boolean;
  conda: string;
  /** These Debian packages bring the program but no system service. */
  apt?: { package: string; installs: string };
  brew: string;
  /** What a user can do by hand, if no installer works. */
  debianPackage?: string;
  docker?: string;
}

export const PROGRAMS: Record<ProgramName, Program> = {
  'redis-server': {
    variable: 'FLASHSALE_REDIS_SERVER',
    commands: ['redis-server', 'valkey-server'],
    isRecentEnough: (banner) => isAtLeast(/ v=(\d+)\.(\d+)/.exec(banner), 7, 0),
    conda: 'redis-server>=7',
    // One binary serves as both; it acts on the name by which it is called.
    apt: { package: 'redis-tools', installs: '/usr/bin/redis-check-rdb' },
    brew: 'redis',
    debianPackage: 'redis-server',
    docker: 'docker compose up',
  },
  mysqld: {
    variable: 'FLASHSALE_MYSQLD',
    commands: ['mysqld', 'mariadbd'],
    isRecentEnough: (banner) => {
      const version = / Ver (\d+)\.(\d+)/.exec(banner);
      return banner.includes('-MariaDB') ? isAtLeast(version, 10, 11) : isAtLeast(version, 8, 0);
    },
    conda: 'mysql-server=8.4',
    apt: { package: 'mariadb-server-core', installs: '/usr/sbin/mariadbd' },
    brew: 'mysql@8.4',
    debianPackage: 'mariadb-server-core',
    docker: 'docker compose up',
  },
  k6: {
    variable: 'FLASHSALE_K6',
    commands: ['k6'],
    // The first release that runs TypeScript by default.
    isRecentEnough: (banner) => isAtLeast(/ v(\d+)\.(\d+)/.exec(banner), 0, 57),
    conda: 'k6>=1',
    brew: 'k6',
    docker: 'docker compose run --rm k6',
  },
  // Only the tests run it.
  prometheus: {
    variable: 'FLASHSALE_PROMETHEUS',
    commands: ['prometheus'],
    // conda-forge's build states no version. 2.26 is the first to take `authorization` in a scrape's settings.
    isRecentEnough: (banner) => / version +\(/.test(banner) || isAtLeast(/ version (\d+)\.(\d+)/.exec(banner), 2, 26),
    conda: 'prometheus>=2.26',
    brew: 'prometheus',
    debianPackage: 'prometheus',
  },
};

function isAtLeast(version: RegExpExecArray | null, major: number, minor: number): boolean {
  return (Number(version?.[1]) - major || Number(version?.[2]) - minor) >= 0;
}
