import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { Message } from './message.entity.js';
import { messageView } from './messages.js';

export const CATCH_UP_MESSAGES = 50;
export const HEARTBEAT_SECONDS = 15;

const HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  connection: 'close',
  // nginx would otherwise hold events back until its buffer is full.
  'x-accel-buffering': 'no',
};

/** A message as a server-sent event. JSON has no line breaks, so users' text cannot end a field. */
export interface Frame {
  id: number;
  text: string;
}

export function frameOf(row: Message): Frame {
  return {
    id: row.id,
    text: `id: ${row.id}\nevent: ${row.type}\ndata: ${JSON.stringify(messageView(row))}\n\n`,
  };
}

/**
 * One open stream. It queues nothing: a message that cannot be written now only marks the stream as behind, and it then
 * reads on from MySQL as fast as its client does.
 */
export class MessageStream {
  private lastId = 0;
  private ageSeconds = 0;
  private isLive = false;
  private isBehind = false;
  private wasBlocked = false;

  constructor(
    private readonly response: ServerResponse,
    private readonly expiresAtMs: number,
    /** Up to `CATCH_UP_MESSAGES` of the buyer's messages, oldest first. */
    private readonly readAfter: (id: number) => Promise<Message[]>,
    private readonly onFault: (error: unknown) => void,
  ) {}

  get isOver(): boolean {
    return this.response.writableEnded || this.response.destroyed;
  }

  /** `newestId` must have been read after the stream began to be offered messages. */
  begin(headers: OutgoingHttpHeaders, resumeId: number | undefined, newestId: number): void {
    this.lastId = Math.min(resumeId ?? newestId, newestId);
    this.isBehind ||= this.lastId < newestId;
    this.response.writeHead(200, { ...headers, ...HEADERS });
    // An id without data is no event. It gives a client that has had no message yet a place to resume from.
    this.response.write(this.lastId === resumeId ? ':\n\n' : `id: ${this.lastId}\n\n`);
    this.catchUp();
  }

  offer(frame: Frame): void {
    if (this.isLive && !this.response.writableNeedDrain) return this.write(frame);
    this.isBehind = true;
    if (this.isLive) this.catchUp();
  }

  /** Called each second. */
  tick(nowMs: number): void {
    if (nowMs >= this.expiresAtMs) this.end();
    else if (++this.ageSeconds % HEARTBEAT_SECONDS === 0) this.beat();
  }

  /** The client connects again and resumes, so unsent bytes are not worth waiting for. */
  end(): void {
    if (this.response.headersSent) this.response.end();
    if (!this.response.headersSent || this.response.writableLength > 0) this.response.destroy();
  }

  /** Keeps proxies from dropping a quiet stream, and drops a client that has been stuck since the last beat. */
  private beat(): void {
    if (!this.response.headersSent || this.isOver) return;
    if (this.wasBlocked) return this.end();
    this.wasBlocked = this.response.writableNeedDrain;
    if (this.wasBlocked) this.response.once('drain', () => (this.wasBlocked = false));
    else this.response.write(':\n\n');
  }

  private write({ id, text }: Frame): void {
    if (id <= this.lastId || this.isOver) return;
    this.lastId = id;
    this.response.write(text);
  }

  private catchUp(): void {
    this.isLive = false;
    this.readUntilLive().catch((error: unknown) => {
      this.onFault(error);
      this.end();
    });
  }

  private async readUntilLive(): Promise<void> {
    while (this.isBehind && !this.isOver) {
      // If the client leaves instead, this never resolves and is collected with the response.
      if (this.response.writableNeedDrain) await new Promise((resolve) => this.response.once('drain', resolve));
      this.isBehind = false;
      const rows = await this.readAfter(this.lastId);
      for (const row of rows) this.write(frameOf(row));
      if (rows.length === CATCH_UP_MESSAGES) this.isBehind = true;
    }
    this.isLive = true;
  }
}
