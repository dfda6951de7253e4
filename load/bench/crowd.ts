import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text as readText } from 'node:stream/consumers';
import { setImmediate as yieldToEvents } from 'node:timers/promises';
import type { Buyers } from '../support/buyers.js';
import type { Workspace } from '../support/workspace.js';
import { type FromNewBuyers, type PreparedRequest, request } from './requests.js';

export const CONNECTIONS = 256;

export interface Load {
  url: string;
  /** A list starts again when it is used up. */
  requests: PreparedRequest[] | FromNewBuyers;
  /** A good reply has this status, and this text in its body. */
  status: number;
  text: string;
  /** Sending ends at whichever of these two comes first. */
  seconds?: number;
  count?: number;
  /** Requests a second, each on a connection that is idle. By default each connection sends when it has its reply. */
  rate?: number;
  connections?: number;
  /** The connections are made as the load begins, all at once, and not beforehand. */
  isStorm?: boolean;
  /** How long after the last request the crowd hangs up on the replies that are still due. */
  patienceSeconds?: number;
}

export interface CrowdResult {
  /** Each request is also counted under one of the next five. */
  sent: number;
  good: number;
  /** Got 503. */
  shed: number;
  wrong: number;
  /** The server hung up. */
  dropped: number;
  /** The crowd hung up. */
  abandoned: number;
  /** Those without Retry-After. */
  bare503s: number;
  firstWrongReply: string;
  /** From the first request to the last reply, or to the hanging up. */
  seconds: number;
  /** On the clock of `performance.now`. */
  endedAtMs: number;
  /** Of the good replies, from when each request was due. */
  p50Ms: number;
  p99Ms: number;
  /** Of all replies. */
  slowestMs: number;
  cpuSeconds: number;
}

export interface ConnectedCrowd {
  start: () => Promise<CrowdResult>;
}

// A timed run that gets through this many just ends early, and its rate still holds.
const MOST_PER_SECOND = 80_000;
const TOKENS_AT_ONCE = 10_000;
const LONGEST_RUN_SECONDS = 900;
const PATIENCE_SECONDS = 30;
const PLACEHOLDER = '\0';

/** Compiles and runs crowd.c. Tokens and retry keys are made beforehand, and no server is sent one twice. */
export class Crowd {
  private readonly program: string;
  private tokens = Buffer.alloc(0);
  private tokenBytes = 0;
  private readonly tokensSentTo = new Map<string, number>();

  constructor(
    private readonly workspace: Workspace,
    private readonly buyers: Buyers,
  ) {
    this.program = join(workspace.dir, 'crowd');
    execFileSync('cc', ['-O2', '-o', this.program, join(import.meta.dirname, 'crowd.c')]);
  }

  async run(load: Load): Promise<CrowdResult> {
    return (await this.connect(load)).start();
  }

  /** Does all that takes time or CPU, so that the load begins at the moment of `start`. */
  async connect(load: Load): Promise<ConnectedCrowd> {
    const { url, requests, status, text, rate = 0, connections = CONNECTIONS } = load;
    const { seconds = LONGEST_RUN_SECONDS, patienceSeconds = PATIENCE_SECONDS } = load;
    const count = load.count ?? Math.ceil((load.seconds ?? 1) * (rate || MOST_PER_SECOND));
    const isList = Array.isArray(requests);
    const firstToken = this.tokensSentTo.get(url) ?? 0;
    const records = isList ? recordsOf(requests) : await this.tokenRecords(firstToken, count);
    const [head, tail] = isList
      ? ['', '']
      : request('POST', requests.path, { token: PLACEHOLDER, body: requests.body }).bytes.split(PLACEHOLDER);

    const limits = [connections, seconds, count, rate, patienceSeconds];
    const args = [
      new URL(url).port,
      ...limits,
      status,
      text,
      head,
      tail,
      records.length,
      Number(load.isStorm ?? false),
    ];
    const child = spawn(this.program, args.map(String));
    this.workspace.defer(() => child.kill('SIGKILL'));
    const complaint = readText(child.stderr);
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const nextLine = async (): Promise<string> => {
      const line = await lines.next();
      if (line.done) throw new Error(`The load generator failed: ${await complaint}`);
      return line.value;
    };
    // Its failure is told by the missing line.
    child.stdin.on('error', () => {}).write(records);
    await nextLine();

    return {
      start: async () => {
        child.stdin.end();
        const { secondsAgo, ...result } = JSON.parse(await nextLine()) as CrowdResult & { secondsAgo: number };
        if (!isList) this.tokensSentTo.set(url, firstToken + result.sent);
        return { ...result, endedAtMs: performance.now() - secondsAgo * 1000, firstWrongReply: await complaint };
      },
    };
  }

  private async tokenRecords(first: number, count: number): Promise<Buffer> {
    const chunks: Buffer[] = [this.tokens];
    for (let made = this.tokens.length / this.tokenBytes || 0; made < first + count; made += TOKENS_AT_ONCE) {
      const credentials = this.buyers
        .take(TOKENS_AT_ONCE)
        .map(({ token }) => ({ bytes: `${token}\r\nIdempotency-Key: ${randomUUID()}`, mark: '' }));
      const chunk = recordsOf(credentials);
      this.tokenBytes = chunk.length / TOKENS_AT_ONCE;
      chunks.push(chunk);
      await yieldToEvents();
    }
    if (chunks.length > 1) this.tokens = Buffer.concat(chunks);
    return this.tokens.subarray(first * this.tokenBytes, (first + count) * this.tokenBytes);
  }
}

function recordsOf(requests: PreparedRequest[]): Buffer {
  return Buffer.from(requests.map(({ bytes, mark }) => `${bytes}\0${mark}\0`).join(''));
}
