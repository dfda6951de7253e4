import type { OutgoingHttpHeaders } from 'node:http';
import { type BeforeApplicationShutdown, Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Between, In, Repository } from 'typeorm';
import type { FastifyReply } from 'fastify';
import { Database } from '../database/database.js';
import { Problem } from '../http/problems/problem.js';
import { Log } from '../runtime/log.js';
import { SingleFlight } from '../runtime/single-flight.js';
import { Slots } from '../runtime/slots.js';
import { Follows } from './follows.js';
import { CATCH_UP_MESSAGES, type Frame, frameOf, MessageStream } from './message-stream.js';
import { BuyerMessage, SaleMessage } from './message.entity.js';
import { lastMessageId, readInbox } from './messages.js';

export const MAX_STREAMS = 20_000;
export const MAX_STREAMS_OF_A_BUYER = 8;

const MESSAGES_PER_READ = 1000;
// However many clients resume at once, they leave the rest of the pool to flushes and payments.
const CATCH_UP_CONNECTIONS = 2;

interface Delivery {
  frame: Frame;
  buyerIds: string[];
}

/** This process's open streams. One poll of MySQL serves them all, and none is made while there are no streams. */
@Injectable()
export class Streams implements BeforeApplicationShutdown {
  private readonly byBuyer = new Map<string, MessageStream[]>();
  private count = 0;
  /** Every message up to this one has been offered. Undefined while there are no streams. */
  private offeredId?: number;
  private isStopping = false;
  private readonly reads = new SingleFlight<number>();
  private readonly catchUps = new Slots(CATCH_UP_CONNECTIONS);

  constructor(
    @InjectRepository(BuyerMessage) private readonly buyerMessages: Repository<BuyerMessage>,
    @InjectRepository(SaleMessage) private readonly saleMessages: Repository<SaleMessage>,
    private readonly database: Database,
    private readonly follows: Follows,
    private readonly log: Log,
  ) {}

  /** The server waits for its connections before it closes, and a stream would never end by itself. */
  beforeApplicationShutdown(): void {
    this.isStopping = true;
    for (const stream of this.all()) stream.end();
  }

  async open(buyerId: string, reply: FastifyReply, resumeId: number | undefined, expiresAtMs: number): Promise<void> {
    if (this.isStopping) throw Problem.unavailable('This instance is stopping.');
    if (this.count >= MAX_STREAMS) throw Problem.unavailable('This instance has too many open streams.');
    const stream: MessageStream = new MessageStream(
      reply.raw,
      expiresAtMs,
      (afterId) =>
        this.catchUps.run(async () =>
          stream.isOver ? [] : readInbox(this.database, buyerId, { afterId }, CATCH_UP_MESSAGES),
        ),
      (error) => this.log.fault('resuming an inbox stream', error),
    );
    // A client that left during the check of its token has had its `close` event already.
    if (stream.isOver) return;
    this.add(buyerId, stream);
    reply.raw.once('close', () => this.remove(buyerId, stream));

    const newestId = await this.readNewestId();
    this.offeredId ??= newestId;
    reply.hijack();
    if (!stream.isOver) stream.begin(reply.getHeaders() as OutgoingHttpHeaders, resumeId, newestId);
    // A client that leaves closes only its own side.
    const { socket } = reply.request.raw;
    if (socket.readable) socket.once('end', () => stream.end());
    else stream.end();
  }

  /** The oldest makes room, since it is the likeliest to be a connection that died unseen. */
  private add(buyerId: string, stream: MessageStream): void {
    const streams = this.byBuyer.get(buyerId) ?? [];
    this.byBuyer.set(buyerId, streams);
    this.count++;
    streams.push(stream);
    streams.at(-MAX_STREAMS_OF_A_BUYER - 1)?.end();
  }

  private remove(buyerId: string, stream: MessageStream): void {
    const others = this.byBuyer.get(buyerId)!.filter((each) => each !== stream);
    if (others.length > 0) this.byBuyer.set(buyerId, others);
    else this.byBuyer.delete(buyerId);
    this.count--;
  }

  private all(): MessageStream[] {
    return [...this.byBuyer.values()].flat();
  }

  tick(): void {
    const nowMs = Date.now();
    for (const stream of this.all()) stream.tick(nowMs);
  }

  private readNewestId(): Promise<number> {
    return this.reads.runNext('', () => lastMessageId(this.database));
  }

  async poll(): Promise<void> {
    if (this.count === 0) this.offeredId = undefined;
    if (this.offeredId === undefined) return;
    const newestId = await this.readNewestId();
    if (newestId < this.offeredId) {
      // MySQL was restored from a backup, and will use these ids again.
      for (const stream of this.all()) stream.end();
      this.offeredId = newestId;
    }
    for (let afterId = this.offeredId; afterId < newestId && !this.isStopping; afterId += MESSAGES_PER_READ) {
      const untilId = Math.min(newestId, afterId + MESSAGES_PER_READ);
      const deliveries = [...(await this.ofBuyers(afterId, untilId)), ...(await this.ofSales(afterId, untilId))];
      for (const { frame, buyerIds } of deliveries.sort((a, b) => a.frame.id - b.frame.id)) {
        for (const buyerId of buyerIds) for (const stream of this.byBuyer.get(buyerId) ?? []) stream.offer(frame);
      }
      this.offeredId = untilId;
    }
  }

  /** Bodies are read only for the buyers who are connected here. */
  private async ofBuyers(afterId: number, untilId: number): Promise<Delivery[]> {
    const addressed = await this.database.query<{ id: string; buyer_id: string }>(
      'SELECT id, buyer_id FROM buyer_messages WHERE id > ? AND id <= ?',
      [afterId, untilId],
    );
    const ids = addressed.filter(({ buyer_id }) => this.byBuyer.has(buyer_id)).map(({ id }) => Number(id));
    if (ids.length === 0) return [];
    const rows = await this.buyerMessages.findBy({ id: In(ids) });
    return rows.map((row) => ({ frame: frameOf(row), buyerIds: [row.buyerId] }));
  }

  private async ofSales(afterId: number, untilId: number): Promise<Delivery[]> {
    const rows = await this.saleMessages.findBy({ id: Between(afterId + 1, untilId) });
    const deliveries: Delivery[] = [];
    for (const row of rows) {
      deliveries.push({ frame: frameOf(row), buyerIds: await this.follows.readersOf(row, [...this.byBuyer.keys()]) });
    }
    return deliveries;
  }
}
