import { Controller, Get, Post } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoutes } from '../auth/admin.guard.js';
import type { RoomFigures } from '../client/room-resources.js';
import { type AnswersFailures, type BuyerCall, type CrowdCall, CrowdRoute } from '../http/crowd/crowd-route.js';
import { Operation } from '../http/operation.js';
import { ProblemFilter } from '../http/problems/problem-filter.js';
import { SaleId } from '../http/request.js';
import { isSlug } from '../http/validation/formats.js';
import { CacheableReply, sendJson } from '../http/server/json-reply.js';
import { andThen, type Soon } from '../runtime/soon.js';
import { JoinRequests } from './join-requests.js';
import { REFUSALS, roomIn } from './room-problems.js';
import { ROOM_FIGURES_SCHEMA, ROOM_SCHEMA, roomFigures, roomView } from './room-view.js';
import { NewPass, NewTicket, PASS_SCHEMA, TICKET_SCHEMA } from './room.dto.js';
import { type Room, Rooms } from './rooms.js';
import { Visits } from './visits.js';

type InSale = { saleId: string };

@ApiTags('Waiting room')
@Controller('v1/sales/:saleId/room')
export class RoomController implements AnswersFailures {
  private readonly replies = new WeakMap<Room, CacheableReply>();

  constructor(
    private readonly rooms: Rooms,
    private readonly visits: Visits,
    private readonly joins: JoinRequests,
    private readonly problems: ProblemFilter,
  ) {}

  @Get()
  @CrowdRoute()
  @Operation({ id: 'getRoom', summary: 'How far the front has come, the same for everyone', reply: ROOM_SCHEMA })
  one({ request, reply }: CrowdCall<InSale>): Soon<void> {
    return andThen(this.roomOf(request.params), (room) => {
      if (!this.replies.has(room)) this.replies.set(room, new CacheableReply(roomView(room)));
      this.replies.get(room)!.send(request, reply);
    });
  }

  @Post('tickets')
  @CrowdRoute({ caller: 'buyer', body: NewTicket, isBodyOptional: true })
  @Operation({
    id: 'joinRoom',
    summary: 'Joins the waiting room. Joining again never improves a place',
    status: 201,
    reply: TICKET_SCHEMA,
    refusals: ['banned', 'not_eligible', 'not_started', 'ended', 'challenge_failed'],
  })
  join({ request, reply, body }: BuyerCall<InSale, NewTicket>): Soon<void> {
    const ticket = andThen(this.roomOf(request.params), (room) => this.visits.join(room, request.caller, body));
    return andThen(ticket, (made) => {
      sendJson(reply, 201, made);
      this.joins.emit('answered', request.params.saleId, 'joined', request.caller);
    });
  }

  @Post('passes')
  @CrowdRoute({ caller: 'buyer', body: NewPass })
  @Operation({
    id: 'getPass',
    summary: 'Exchanges a ticket whose turn has come for a pass. Safe to repeat',
    status: 201,
    reply: PASS_SCHEMA,
    refusals: ['invalid_ticket', 'banned', 'waiting', 'ticket_lapsed', 'sold_out', 'ended'],
  })
  pass({ request, reply, body }: BuyerCall<InSale, NewPass>): Soon<void> {
    const { buyerId } = request.caller;
    const pass = andThen(this.roomOf(request.params), (room) => this.visits.passFor(room, buyerId, body.ticket));
    return andThen(pass, (made) => sendJson(reply, 201, made));
  }

  fail({ request, reply }: BuyerCall<InSale>, error: unknown): void {
    const { code } = this.problems.answer(error, reply);
    if (request.url.endsWith('/tickets'))
      this.joins.emit('answered', request.params.saleId, code, request.caller ?? {});
  }

  private roomOf({ saleId }: InSale): Soon<Room> {
    if (!isSlug(saleId)) throw REFUSALS.no_sale;
    return andThen(this.rooms.shown(saleId), roomIn);
  }
}

@ApiTags('Admin: sales')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId/room')
export class AdminRoomController {
  constructor(private readonly rooms: Rooms) {}

  @Get()
  @Operation({
    id: 'getRoomFigures',
    summary: 'How many wait in the room, have been let in, and have come',
    reply: ROOM_FIGURES_SCHEMA,
  })
  async figures(@SaleId() saleId: string): Promise<RoomFigures> {
    return roomFigures(roomIn(await this.rooms.read(saleId)));
  }
}
