import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

const INCLUDE = /^--- @include (\S+)$/gm;

export interface Includes {
  /** Where `--- @include name` finds `name.lua`. */
  folder: string;
  /** Includes that are made by code. */
  generated: Record<string, string>;
}

/** A Lua file with its includes in place, each once. */
export class Script {
  readonly name: string;
  readonly source: string;
  readonly sha: string;

  constructor(file: string, includes: Includes) {
    const seen = new Set<string>();
    const expand = (text: string): string =>
      text.replace(INCLUDE, (_line, name: string) => {
        if (seen.has(name)) return '';
        seen.add(name);
        return expand(includes.generated[name] ?? readFileSync(join(includes.folder, `${name}.lua`), 'utf8'));
      });
    this.name = basename(file);
    this.source = expand(readFileSync(file, 'utf8'));
    this.sha = createHash('sha1').update(this.source).digest('hex');
  }
}
