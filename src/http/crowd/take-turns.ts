import type { Socket } from 'node:net';
import type { INestApplicationContext } from '@nestjs/common';
import type { FastifyReply, preParsingHookHandler } from 'fastify';
import { ADMIN_ROLES, CallerCheck } from '../caller.js';
import { ProblemFilter } from '../problems/problem-filter.js';
import { Problem } from '../problems/problem.js';
import { LoadShedder } from './load-shedder.js';

// Nest's guards, pipes and promises cost about as much as this many purchases.
const ORDINARY_COST = 4;
const MAX_PIPELINED = 32;

const URGENT_ROUTE = /^\/(healthz$|readyz$|v1\/payment-notifications\/)/;
const ADMIN_ROUTE = /^\/(metrics$|v1\/admin\/)/;
const PIPELINED = Problem.unavailable(`More than ${MAX_PIPELINED} requests were pipelined on one connection.`);

export const isUrgentRoute = (url: string): boolean => URGENT_ROUTE.test(url);
export const isAdminRoute = (url: string): boolean => ADMIN_ROUTE.test(url);

/** Makes the requests that are for no crowd route wait in the same queue. */
export class Turns {
  private readonly shedder: LoadShedder;
  private readonly callers: CallerCheck;
  private readonly problems: ProblemFilter;
  private readonly pipelined = new WeakMap<Socket, number>();

  constructor(app: INestApplicationContext) {
    this.shedder = app.get(LoadShedder);
    this.callers = app.get(CallerCheck);
    this.problems = app.get(ProblemFilter);
  }

  /** A request waits before its body is read. One with an admin's token does not wait. */
  hookFor(url: string): preParsingHookHandler {
    const isUrgent = isUrgentRoute(url);
    if (!isAdminRoute(url)) return (_request, reply, _body, done) => this.wait(reply, done, isUrgent);
    return (request, reply, _body, done) => {
      Promise.resolve(this.callers.admit(request, ADMIN_ROLES[0])).then(
        () => done(),
        () => this.wait(reply, done),
      );
    };
  }

  private wait(reply: FastifyReply, serve: () => void, isUrgent = false): void {
    const fail = (error: unknown): void => void this.problems.answer(error, reply);
    const request = { arrivedMs: performance.now(), cost: ORDINARY_COST, serve, fail };
    if (isUrgent) this.shedder.enterUrgent(request);
    else this.shedder.enter(request);
  }

  /** A refusal at once would bring the next request at once. */
  refuse(reply: FastifyReply, error: unknown): void {
    this.wait(reply, () => this.problems.answer(error, reply));
  }

  /** True if the request was refused for being too far ahead of its connection's replies. Those are still sent. */
  refusesPipelined(reply: FastifyReply): boolean {
    // A reply gets the socket once those before it are sent.
    if (reply.raw.socket !== null) return false;
    const { socket } = reply.request.raw;
    const count = this.pipelined.get(socket) ?? 0;
    if (count < MAX_PIPELINED) {
      this.pipelined.set(socket, count + 1);
      reply.raw.once('finish', () => this.pipelined.set(socket, this.pipelined.get(socket)! - 1));
      return false;
    }
    // No reply can follow this one, so no later request may be served.
    this.pipelined.set(socket, Infinity);
    PIPELINED.send(reply.header('connection', 'close'));
    return true;
  }
}
