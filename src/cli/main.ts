#!/usr/bin/env node
import 'reflect-metadata';
import { readFileSync } from 'node:fs';
import { Command, InvalidArgumentError, Option } from 'commander';
import * as parse from '../config/parsers.js';
import { isName, MAX_BUYER_ID_LENGTH, parseTime, SLUG } from '../http/validation/formats.js';
import { SALT } from '../line/draw-rank.js';
import type { PruneOptions } from './prune.js';
import type { ServeOptions } from './serve.js';

const EXIT_FAILED = 1;
const EXIT_USAGE = 2;

const { version } = JSON.parse(readFileSync(new URL('../../../package.json', import.meta.url), 'utf8')) as {
  version: string;
};

function argument<T>(parser: parse.Parser<T>): (text: string) => T {
  return (text) => {
    try {
      return parser(text);
    } catch (error) {
      throw new InvalidArgumentError(`It ${(error as Error).message}.`);
    }
  };
}

const buyerId = argument((text) => {
  if (!isName(text, MAX_BUYER_ID_LENGTH)) throw new Error('must be 1 to 128 characters, with no control characters');
  return text;
});

const saleSlug = argument(parse.matching(SLUG, 'must be a sale id'));

const dateOrTime = argument((text) => {
  const timeMs = parseTime(text) ?? parseTime(`${text}T00:00:00Z`);
  if (timeMs === undefined) throw new Error('must be a date such as 2027-01-01, or an RFC 3339 time with its zone');
  return timeMs;
});
const roleOption = (description: string): Option =>
  new Option('--role <role>', description).choices(['all', 'api', 'worker']).default('all');

/** Exits once stdout has taken all that was written, since a pipe takes it bit by bit. */
function finish(exitCode: number): void {
  process.stdout.write('', () => process.exit(exitCode));
}

const program = new Command('flashsale')
  .description('A flash-sale backend. Settings are environment variables, also read from .env.')
  .version(version)
  .showHelpAfterError('(add --help for usage)')
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT_USAGE));

// Each command loads its own code, so that --help and `token` need not wait for the server's.
program
  .command('serve')
  .description('run migrations, then serve; with no REDIS_URL or DATABASE_URL, run a private one under DATA_DIR')
  .addOption(roleOption('answer requests, do background work, or both'))
  .option(
    '--processes <n>',
    'processes that share the port (default: PROCESSES, or 1)',
    argument(parse.integer(1, 256)),
  )
  .option('--demo', 'add a live sale, a shop page and sandbox payments', false)
  .action(async (options: ServeOptions) => finish(await (await import('./serve.js')).serve(options)));

program
  .command('token')
  .description('print a one-hour buyer token signed with JWT_SECRET')
  .argument('<buyer-id>', 'the buyer', buyerId)
  .action(async (buyer: string) => finish((await import('./token.js')).token(buyer)));

program
  .command('audit')
  .description('compare Redis with MySQL; exit 1 if they differ')
  .argument('[sale-id]', 'the sale (default: every sale that has not closed)', saleSlug)
  .option('--json', 'print JSON', false)
  .action(async (saleId: string | undefined, options: { json: boolean }) =>
    finish(await (await import('./audit.js')).audit(saleId, options)),
  );

program
  .command('recover')
  .description('write a sale that MySQL lacks, as after a restore, back from Redis')
  .argument('<sale-id>', 'the sale, as the audit names it', saleSlug)
  .action(async (saleId: string) => finish(await (await import('./audit.js')).recover(saleId)));

program
  .command('prune')
  .description('delete closed sales with all that they made, for good; keep those with a refund due')
  .requiredOption('--closed-before <time>', 'a date, read as its start in UTC, or an RFC 3339 time', dateOrTime)
  .option('--dry-run', 'say what would be deleted, and delete nothing', false)
  .action(async (options: PruneOptions) => finish(await (await import('./prune.js')).prune(options)));

program
  .command('verify-draw')
  .description("check a published draw, and find a buyer's place in it; exit 1 if it does not hold")
  .argument('<url>', "the sale's URL, such as https://sale.example/v1/sales/double-11", argument(parse.httpUrl))
  .argument('<buyer-id>', 'the buyer', buyerId)
  .option('--salt <hex>', "the salt of the buyer's entry", argument(parse.matching(SALT, 'must be 32 hex digits')))
  .option('--seed-hash <hex>', 'the seed hash as noted before the start')
  .action(async (url: string, buyer: string, options: { seedHash?: string; salt?: string }) =>
    finish(await (await import('./verify-draw.js')).verifyDraw(url, buyer, options)),
  );

program
  .command('doctor')
  .description('check the set-up before a sale; exit 1 on anything that would stop a boot or can lose orders')
  .addOption(roleOption('check for this role'))
  .option('--json', 'print JSON', false)
  .action(async (options: { json: boolean; role: ServeOptions['role'] }) =>
    finish(await (await import('./doctor.js')).doctor(options)),
  );

try {
  await program.parseAsync();
} catch (error) {
  process.stderr.write(`flashsale: ${(error as Error).message}\n`);
  finish(EXIT_FAILED);
}
