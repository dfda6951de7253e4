import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException, Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Log } from '../../runtime/log.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { Problem } from './problem.js';
import { traceOf } from './refusal-log.js';

const UNAVAILABLE = Problem.unavailable('The service cannot reach its storage, or is too busy.');
const INTERNAL = new Problem('internal', 'The service failed. Its log has the cause.');

/** The one place that turns whatever was thrown into a reply. */
@Catch()
@Injectable()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly log: Log) {}

  catch(error: unknown, host: ArgumentsHost): void {
    this.answer(error, host.switchToHttp().getResponse<FastifyReply>());
  }

  answer(error: unknown, reply: FastifyReply): Problem {
    const problem = this.problemOf(error, reply);
    // Half a download must not look whole.
    if (reply.raw.headersSent) reply.raw.destroy();
    else problem.send(reply);
    return problem;
  }

  private problemOf(error: unknown, reply: FastifyReply): Problem {
    if (error instanceof Problem) return error;
    const status = error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
    if (status === 404) return Problem.notFound('route');
    if (status === 413) {
      return new Problem('too_large', `The body may be at most ${reply.request.routeOptions.bodyLimit} bytes.`).coded(
        'body_too_large',
        { maxBytes: reply.request.routeOptions.bodyLimit },
      );
    }
    if (status === 415) return Problem.invalidField('Content-Type', 'is malformed', 'malformed');
    if (status === 400) return Problem.invalidField('body', 'could not be read', 'malformed');
    this.log.fault('a request', error, traceOf(reply.request));
    return error instanceof Unavailable ? UNAVAILABLE : INTERNAL;
  }
}
