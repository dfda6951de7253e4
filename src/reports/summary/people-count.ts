const MAX_EXACT = 1024;
// A standard error of 0.8%, in 16 KiB.
const INDEX_BITS = 14;
const REGISTERS = 2 ** INDEX_BITS;
const MAX_RANK = 32 - INDEX_BITS + 1;

/** FNV-1a with MurmurHash3's final mix. Stored counts hold its results, so it must never change. */
export function hashOfBuyer(buyerId: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < buyerId.length; at++) hash = Math.imul(hash ^ buyerId.charCodeAt(at), 0x01000193);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}

/** Counts different people by their hashes: exactly while they are few, and then as a HyperLogLog. Counts can be merged. */
export class PeopleCount {
  private readonly hashes = new Set<number>();
  private registers?: Buffer;

  static decode(text: string): PeopleCount {
    const count = new PeopleCount();
    if (text.startsWith(',')) for (const hash of text.split(',').slice(1, -1)) count.add(Number(hash));
    else if (text !== '') count.registers = Buffer.from(text, 'base64');
    return count;
  }

  /** Each hash stands between commas, so that SQL can find it. */
  encode(): string {
    return this.registers?.toString('base64') ?? ['', ...this.hashes, ''].join();
  }

  get size(): number {
    return this.registers ? estimate(this.registers) : this.hashes.size;
  }

  add(hash: number): void {
    if (this.registers) record(this.registers, hash);
    else if (this.hashes.add(hash).size > MAX_EXACT) this.toRegisters();
  }

  /** Registers hold nobody's hash, so there is none to replace in them. */
  replace(hash: number, newHash: number): void {
    if (this.hashes.delete(hash)) this.hashes.add(newHash);
  }

  merge({ hashes, registers }: PeopleCount): void {
    for (const hash of hashes) this.add(hash);
    if (!registers) return;
    const own = this.registers ?? this.toRegisters();
    for (let at = 0; at < REGISTERS; at++) own[at] = Math.max(own[at]!, registers[at]!);
  }

  private toRegisters(): Buffer {
    const registers = (this.registers = Buffer.alloc(REGISTERS));
    for (const hash of this.hashes) record(registers, hash);
    this.hashes.clear();
    return registers;
  }
}

function record(registers: Buffer, hash: number): void {
  const at = hash >>> (32 - INDEX_BITS);
  const rank = Math.min(Math.clz32(hash << INDEX_BITS) + 1, MAX_RANK);
  if (rank > registers[at]!) registers[at] = rank;
}

/** Otmar Ertl's estimator (2017), which needs no table of corrections for small counts. */
function estimate(registers: Buffer): number {
  let [sum, empty] = [0, 0];
  for (let at = 0; at < REGISTERS; at++) {
    if (registers[at] === 0) empty++;
    else sum += 1 / (1 << registers[at]!);
  }
  const share = empty / REGISTERS;
  let ofEmpty = share;
  for (let power = share * share, weight = 1; power > 1e-12 && power < 1; power *= power, weight *= 2)
    ofEmpty += power * weight;
  return Math.round(REGISTERS ** 2 / (2 * Math.LN2) / (sum + REGISTERS * ofEmpty));
}
