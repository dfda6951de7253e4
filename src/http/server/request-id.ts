import { randomUUID } from 'node:crypto';
import { type IncomingMessage, type OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { lingerBeforeClosing } from './lingering-close.js';

export const REQUEST_ID = 'x-request-id';

const USABLE_ID = /^[\x20-\x7e]{1,128}$/;

/** The caller's own, if that is fit for a log and a header. */
export function requestIdOf(request: IncomingMessage & { id?: string }): string {
  if (request.id !== undefined) return request.id;
  const own = request.headers[REQUEST_ID] as string | undefined;
  return (request.id = own !== undefined && USABLE_ID.test(own) ? own : randomUUID());
}

/** Adds the id where every head is written, so that streams and Node's own refusals have it too, and no hook is needed. */
export class ResponseWithId extends ServerResponse {
  override writeHead(status: number, ...rest: unknown[]): this {
    const id = requestIdOf(this.req);
    if (!this.req.complete) lingerBeforeClosing(this.req);
    return super.writeHead.call(this.setHeader(REQUEST_ID, id), status, ...(rest as [OutgoingHttpHeaders])) as this;
  }
}
