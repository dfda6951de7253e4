import { existsSync, readFileSync } from 'node:fs';
import dotenv from 'dotenv';
import type { Parser } from './parsers.js';

export type Environment = Readonly<Record<string, string | undefined>>;

export class SettingError extends Error {
  constructor(variable: string, rule: string) {
    super(`${variable} ${rule}`);
  }
}

/** The process's variables over those of `.env` in the working folder. */
export function readEnvironment(): Environment {
  const text = existsSync('.env') ? readFileSync('.env', 'utf8') : '';
  // In UTF-16, as Windows PowerShell writes it, no line would count as a setting.
  if (text.includes('\0')) throw new SettingError('.env', 'must be saved as UTF-8');
  return { ...dotenv.parse(text), ...process.env };
}

/** An empty variable counts as unset, since Compose and systemd pass unset ones that way. */
export function readVariable<T>(environment: Environment, variable: string, parser: Parser<T>): T | undefined {
  const text = environment[variable];
  if (text === undefined || text === '') return undefined;
  // Node reads every byte that is not UTF-8 as this one character, which would change a secret without a word.
  if (text.includes('\uFFFD')) throw new SettingError(variable, 'is not UTF-8. If it is in .env, save that as UTF-8');
  try {
    return parser(text);
  } catch (error) {
    throw new SettingError(variable, (error as Error).message);
  }
}
