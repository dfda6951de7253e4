export const DEFAULT_EPOCH_MS = Date.UTC(2025, 0, 1);

// Ids must fit a signed 64-bit column.
const MAX_ID_BITS = 63;
// Each part is counted in a double.
const MAX_PART_BITS = 52;

export interface SnowflakeOptions {
  /** Milliseconds since 1970. It may step back. */
  clock: () => number;
  epochMs?: number;
  timeBits?: number;
  nodeBits?: number;
  sequenceBits?: number;
}

/** The sole right to a node number for the timestamps from `fromMs` to `untilMs`, both included. */
export interface NodeGrant {
  node: number;
  fromMs: number;
  untilMs: number;
}

/** Makes ids of time, node and sequence bits. It never waits and never repeats one, whatever the clock does. */
export class Snowflake {
  private readonly clock: () => number;
  private readonly epochMs: number;
  private readonly lastPossibleMs: number;
  private readonly maxNode: number;
  private readonly maxSequence: number;
  private readonly nodeShift: bigint;
  private readonly timeShift: bigint;

  private granted: NodeGrant = { node: 0, fromMs: Infinity, untilMs: 0 };
  private usedMs = 0;
  private sequence = 0;
  /** The time and node bits of `usedMs`, kept because a crowd takes many ids in one millisecond. */
  private prefix?: bigint;

  constructor({
    clock,
    epochMs = DEFAULT_EPOCH_MS,
    timeBits = 41,
    nodeBits = 10,
    sequenceBits = 12,
  }: SnowflakeOptions) {
    requireInteger('epochMs', epochMs, 0, Number.MAX_SAFE_INTEGER);
    requireInteger('timeBits', timeBits, 1, MAX_PART_BITS);
    requireInteger('nodeBits', nodeBits, 0, MAX_PART_BITS);
    requireInteger('sequenceBits', sequenceBits, 0, MAX_PART_BITS);
    requireInteger('timeBits + nodeBits + sequenceBits', timeBits + nodeBits + sequenceBits, 1, MAX_ID_BITS);
    this.clock = clock;
    this.epochMs = epochMs;
    this.lastPossibleMs = epochMs + 2 ** timeBits - 1;
    this.maxNode = 2 ** nodeBits - 1;
    this.maxSequence = 2 ** sequenceBits - 1;
    this.nodeShift = BigInt(sequenceBits);
    this.timeShift = BigInt(nodeBits + sequenceBits);
  }

  /** Whether `next()` would give an id now. */
  get usable(): boolean {
    return this.nextTimestampMs() <= this.granted.untilMs;
  }

  /** The timestamp of the latest id, or 0 before the first. */
  get lastUsedMs(): number {
    return this.usedMs;
  }

  /** Replaces the present grant, to extend it or to change node. */
  grant({ node, fromMs, untilMs }: NodeGrant): void {
    requireInteger('node', node, 0, this.maxNode);
    requireInteger('fromMs', fromMs, 0, Number.MAX_SAFE_INTEGER);
    requireInteger('untilMs', untilMs, 0, Number.MAX_SAFE_INTEGER);
    this.granted = { node, fromMs: Math.max(fromMs, this.epochMs), untilMs: Math.min(untilMs, this.lastPossibleMs) };
    this.prefix = undefined;
  }

  partsOf(id: string): { node: number; timeMs: number } {
    const bits = BigInt(id);
    return {
      node: Number((bits >> this.nodeShift) & BigInt(this.maxNode)),
      timeMs: Number(bits >> this.timeShift) + this.epochMs,
    };
  }

  /** A new id in decimal, or undefined with no grant or past its range. */
  next(): string | undefined {
    const timestampMs = this.nextTimestampMs();
    if (timestampMs > this.granted.untilMs) return undefined;
    if (timestampMs === this.usedMs) {
      this.sequence++;
    } else {
      this.usedMs = timestampMs;
      this.sequence = 0;
      this.prefix = undefined;
    }
    this.prefix ??=
      (BigInt(timestampMs - this.epochMs) << this.timeShift) | (BigInt(this.granted.node) << this.nodeShift);
    return (this.prefix | BigInt(this.sequence)).toString();
  }

  private nextTimestampMs(): number {
    // A full millisecond borrows the next one, since waiting for it would block the event loop.
    const firstFreeMs = this.sequence === this.maxSequence ? this.usedMs + 1 : this.usedMs;
    return Math.max(Math.floor(this.clock()), firstFreeMs, this.granted.fromMs);
  }
}

function requireInteger(name: string, value: number, min: number, max: number): void {
  if (!Number.isInteger(value) || value < min || value > max) {
    throw new RangeError(`${name} must be a whole number from ${min} to ${max}, not ${value}`);
  }
}
