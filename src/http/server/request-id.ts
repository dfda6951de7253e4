import { randomBytes } from 'node:crypto';
import { type IncomingMessage, type OutgoingHttpHeaders, ServerResponse } from 'node:http';

export const REQUEST_ID = 'x-request-id';

const USABLE_ID = /^[\x20-\x7e]{1,128}$/;
const ENDINGS = Array.from({ length: 256 }, (_, at) => at.toString(16).padStart(2, '0'));

let stem = '';
let made = 0;

/** Random bytes are costly, so 256 ids share theirs. One count for all would tell anyone the size of the crowd. */
export function newRequestId(): string {
  made %= ENDINGS.length;
  if (made === 0) stem = randomBytes(9).toString('hex');
  return stem + ENDINGS[made++];
}

/** The caller's own, if that is fit for a log and a header. */
export function requestIdOf(request: IncomingMessage & { id?: string }): string {
  if (request.id !== undefined) return request.id;
  const own = request.headers[REQUEST_ID] as string | undefined;
  return (request.id = own !== undefined && USABLE_ID.test(own) ? own : newRequestId());
}

/** Adds the id where every head is written, so that streams and Node's own refusals have it too, and no hook is needed. */
export class ResponseWithId extends ServerResponse {
  override writeHead(status: number, ...rest: unknown[]): this {
    const id = requestIdOf(this.req);
    const [headers] = rest;
    // The usual case. With `setHeader`, Node would copy every header into a slow table.
    if (typeof headers === 'object' && !Array.isArray(headers)) {
      return super.writeHead(status, { ...headers, [REQUEST_ID]: id });
    }
    return super.writeHead.call(this.setHeader(REQUEST_ID, id), status, ...(rest as [OutgoingHttpHeaders])) as this;
  }
}
