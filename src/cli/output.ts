/** A result. */
export function print(line: string): void {
  process.stdout.write(`${line}\n`);
}

/** A diagnostic. */
export function say(line: string): void {
  process.stderr.write(`${line}\n`);
}
