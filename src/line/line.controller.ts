import { Controller, Delete, Get, Header, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoutes } from '../auth/admin.guard.js';
import { BuyerId, BuyerRoutes } from '../auth/buyer.guard.js';
import type { Entry } from '../client/resources.js';
import { type AnswersFailures, type BuyerCall, CrowdRoute } from '../http/crowd/crowd-route.js';
import { JSON_TYPE, markReplayed, sendJson } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import { type Page, PageQuery } from '../http/paging.js';
import { ProblemFilter } from '../http/problems/problem-filter.js';
import { NameParam, QueryOf, SaleId } from '../http/request.js';
import { pageSchema } from '../http/schemas.js';
import { isSlug, MAX_BUYER_ID_LENGTH } from '../http/validation/formats.js';
import { type Asker, JoinRequests } from '../room/join-requests.js';
import { NO_SALE } from '../sales/sales.js';
import { DRAW_SCHEMA, Draws } from './draws.js';
import { Entries, NO_ENTRY } from './entries.js';
import { ENTRY_SCHEMA } from './entry-view.js';
import { EntriesQuery, NewEntry } from './entry.dto.js';
import { NewEntries } from './new-entries.js';

type EntryCall = BuyerCall<{ saleId: string }, NewEntry>;

@ApiTags('Line')
@Controller('v1/sales/:saleId')
export class NewEntryController implements AnswersFailures {
  constructor(
    private readonly newEntries: NewEntries,
    private readonly joins: JoinRequests,
    private readonly problems: ProblemFilter,
  ) {}

  @Post('entry')
  @CrowdRoute({ caller: 'buyer', body: NewEntry })
  @Operation({
    id: 'enterLine',
    summary: 'Joins the waitlist or the draw. The same again is a replay',
    description: 'Another item of the same stock, in the same quantity, changes a waiting entry and keeps its place.',
    status: 201,
    reply: ENTRY_SCHEMA,
    refusals: [
      'invalid_state',
      'banned',
      'not_eligible',
      'pass_required',
      'challenge_failed',
      'outside_region',
      'not_started',
      'paused',
      'ended',
      'limit_reached',
    ],
  })
  async enter(call: EntryCall): Promise<void> {
    const { request, reply, body } = call;
    const { saleId } = request.params;
    if (!isSlug(saleId)) throw NO_SALE;
    const { entry, isReplay } = await this.newEntries.enter(saleId, request.caller, body);
    markReplayed(reply, isReplay);
    sendJson(reply, 201, entry);
    this.joins.emit('answered', saleId, 'joined', askerOf(call));
  }

  fail(call: EntryCall, error: unknown): void {
    const { code } = this.problems.answer(error, call.reply);
    this.joins.emit('answered', call.request.params.saleId, code, askerOf(call));
  }
}

/** A call may have failed before its token or its body was read. */
function askerOf({ request, body }: EntryCall): Asker {
  return { buyerId: request.caller?.buyerId, items: body && [{ sku: body.sku }] };
}

@ApiTags('Line')
@BuyerRoutes()
@Controller('v1/sales/:saleId')
export class EntryController {
  constructor(private readonly entries: Entries) {}

  @Get('entry')
  @Operation({ id: 'getEntry', summary: "The buyer's entry, and its place in the line", reply: ENTRY_SCHEMA })
  async one(@BuyerId() buyerId: string, @SaleId() saleId: string): Promise<Entry> {
    const entry = await this.entries.find(saleId, buyerId);
    if (!entry) throw NO_ENTRY;
    return entry;
  }

  /** For pages, which ask on each load: a browser logs every 404 as an error. */
  @Get('entries')
  @Operation({
    id: 'listOwnEntries',
    summary: "The buyer's entry as a list, which is empty if they have none",
    reply: pageSchema(ENTRY_SCHEMA),
  })
  async list(@BuyerId() buyerId: string, @SaleId() saleId: string): Promise<Page<Entry>> {
    const entry = await this.entries.find(saleId, buyerId);
    return { data: entry ? [entry] : [], nextCursor: null };
  }

  @Delete('entry')
  @Operation({
    id: 'withdrawEntry',
    summary: 'Leaves the line. Safe to repeat',
    reply: ENTRY_SCHEMA,
    refusals: ['invalid_state'],
  })
  withdraw(@BuyerId() buyerId: string, @SaleId() saleId: string): Promise<Entry> {
    return this.entries.withdraw(saleId, buyerId);
  }
}

@ApiTags('Line')
@Controller('v1/sales/:saleId/draw')
export class DrawController {
  constructor(private readonly draws: Draws) {}

  @Get()
  @Header('content-type', JSON_TYPE)
  @Operation({
    id: 'getDraw',
    summary: "A draw's seed hash, and from the start on its seed and its ranks",
    reply: DRAW_SCHEMA,
  })
  one(@SaleId() saleId: string, @QueryOf(PageQuery, { only: ['limit', 'cursor'] }) query: PageQuery): Promise<Buffer> {
    return this.draws.of(saleId, query);
  }
}

@ApiTags('Admin: line')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId/entries')
export class AdminEntriesController {
  constructor(private readonly entries: Entries) {}

  @Get()
  @Operation({ id: 'listEntries', summary: "A sale's entries, newest first", reply: pageSchema(ENTRY_SCHEMA) })
  list(@SaleId() saleId: string, @QueryOf(EntriesQuery) query: EntriesQuery): Promise<Page<Entry>> {
    return this.entries.list(saleId, query);
  }

  @Delete(':buyerId')
  @Operation({
    id: 'removeEntry',
    summary: 'Makes a waiting entry `lost`, with the reason `removed`. Safe to repeat',
    description:
      'This is final: the buyer is `not_eligible` in this sale. Before the start, their rank also leaves the draw.',
    reply: ENTRY_SCHEMA,
    refusals: ['invalid_state'],
  })
  remove(
    @SaleId() saleId: string,
    @NameParam('buyerId', 'entry', MAX_BUYER_ID_LENGTH) buyerId: string,
  ): Promise<Entry> {
    return this.entries.remove(saleId, buyerId);
  }
}
