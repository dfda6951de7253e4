import { Controller, Get, Post, Req, Res } from '@nestjs/common';
import { ApiBearerAuth, ApiBody, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { RATE_LIMITED, RateLimits } from '../abuse/rate-limits.js';
import { bearerTokenOf } from '../auth/bearer.js';
import { BuyerTokens } from '../auth/buyer-tokens.js';
import type { BuyerCaller } from '../http/caller.js';
import { compileValidator } from '../http/validation/compiled-validation.js';
import { Direct } from '../http/crowd/direct.js';
import { isSlug } from '../http/validation/formats.js';
import { CacheableReply, sendJson } from '../http/server/json-reply.js';
import { LoadShedder } from '../http/crowd/load-shedder.js';
import { Operation } from '../http/operation.js';
import { ProblemFilter } from '../http/problems/problem-filter.js';
import { jsonOf } from '../http/request.js';
import { refuseQuery } from '../http/server/strict-requests.js';
import { REFUSALS, roomIn } from './room-problems.js';
import { ROOM_SCHEMA, roomView } from './room-view.js';
import { NewPass, NewTicket, PASS_SCHEMA, TICKET_SCHEMA } from './room.dto.js';
import { type Room, Rooms } from './rooms.js';
import { Visits } from './visits.js';

type RoomRequest = FastifyRequest<{ Params: { saleId: string } }>;

type Soon<T> = T | Promise<T>;

const validateTicket = compileValidator(NewTicket);
const validatePass = compileValidator(NewPass);

/** Goes on at once with a value that is there, since promises would cost as much as the work. */
function andThen<T, Next>(value: Soon<T>, next: (value: T) => Soon<Next>): Soon<Next> {
  return value instanceof Promise ? value.then(next) : next(value);
}

@ApiTags('Waiting room')
@Controller('v1/sales/:saleId/room')
export class RoomController {
  private readonly replies = new WeakMap<Room, CacheableReply>();

  constructor(
    private readonly rooms: Rooms,
    private readonly visits: Visits,
    private readonly tokens: BuyerTokens,
    private readonly rateLimits: RateLimits,
    private readonly shedder: LoadShedder,
    private readonly problems: ProblemFilter,
  ) {}

  @Get()
  @Direct()
  @Operation({ id: 'getRoom', summary: 'How far the front has come, the same for everyone', reply: ROOM_SCHEMA })
  one(@Req() request: RoomRequest, @Res() reply: FastifyReply): void {
    this.queue(reply, () =>
      this.inRoom(request, (room) => {
        if (!this.replies.has(room)) this.replies.set(room, new CacheableReply(roomView(room)));
        this.replies.get(room)!.send(request, reply);
      }),
    );
  }

  @Post('tickets')
  @Direct()
  @ApiBearerAuth('buyer')
  @ApiBody({ type: NewTicket, required: false })
  @Operation({
    id: 'joinRoom',
    summary: 'Joins the waiting room. Joining again never improves a place',
    status: 201,
    reply: TICKET_SCHEMA,
    refusals: ['banned', 'not_eligible', 'not_started', 'ended', 'challenge_failed'],
  })
  join(@Req() request: RoomRequest, @Res() reply: FastifyReply): void {
    this.create(request, reply, validateTicket, (room, buyer, body) => this.visits.join(room, buyer, body));
  }

  @Post('passes')
  @Direct()
  @ApiBearerAuth('buyer')
  @ApiBody({ type: NewPass })
  @Operation({
    id: 'getPass',
    summary: 'Exchanges a ticket whose turn has come for a pass. Safe to repeat',
    status: 201,
    reply: PASS_SCHEMA,
    refusals: ['invalid_ticket', 'banned', 'waiting', 'ticket_lapsed', 'sold_out', 'ended'],
  })
  pass(@Req() request: RoomRequest, @Res() reply: FastifyReply): void {
    this.create(request, reply, validatePass, (room, { buyerId }, { ticket }) =>
      this.visits.passFor(room, buyerId, ticket),
    );
  }

  private create<Body>(
    request: RoomRequest,
    reply: FastifyReply,
    validate: (body: unknown) => Body,
    make: (room: Room, buyer: BuyerCaller, body: Body) => Soon<object>,
  ): void {
    const send = (made: object): void => sendJson(reply, 201, made);
    this.queue(reply, () =>
      andThen(this.tokens.buyerOf(bearerTokenOf(request)), (buyer) => {
        request.caller = buyer;
        if (!this.rateLimits.allows(request, buyer.buyerId)) throw RATE_LIMITED;
        refuseQuery(request);
        const body = validate(jsonOf(request));
        return this.inRoom(request, (room) => andThen(make(room, buyer, body), send));
      }),
    );
  }

  private inRoom({ params: { saleId } }: RoomRequest, work: (room: Room) => Soon<void>): Soon<void> {
    if (!isSlug(saleId)) throw REFUSALS.no_sale;
    return andThen(this.rooms.shown(saleId), (reading) => work(roomIn(reading)));
  }

  private queue(reply: FastifyReply, work: () => Soon<void>): void {
    const fail = (error: unknown): void => void this.problems.answer(error, reply);
    const serve = (): void => {
      const working = work();
      if (working instanceof Promise) working.catch(fail);
    };
    this.shedder.enter({ arrivedMs: performance.now(), serve, fail });
  }
}
