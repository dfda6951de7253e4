import { once } from 'node:events';
import { type ClientRequest, get, type IncomingMessage } from 'node:http';

export interface Message {
  id: string;
  type: string;
  saleId: string;
  createdAt: string;
  data: Record<string, unknown>;
}

/** A buyer's end of the inbox stream. As a browser does, it resumes from the last id that it was sent. */
export class InboxStream {
  /** From all its connections, in the order of arrival. */
  readonly messages: Message[] = [];
  lastEventId?: string;
  response!: IncomingMessage;
  isOpen = false;
  private request?: ClientRequest;

  constructor(private readonly token: string) {}

  /** Resolves once the service has sent its first line. */
  async connect(url: string, headers: Record<string, string> = {}): Promise<this> {
    this.close();
    const resume = this.lastEventId === undefined ? {} : { 'last-event-id': this.lastEventId };
    const request = get(`${url}/v1/inbox/stream`, {
      agent: false,
      headers: { authorization: `Bearer ${this.token}`, ...resume, ...headers },
    });
    this.request = request;
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    if (response.statusCode !== 200) throw new Error(`The stream was refused with ${response.statusCode}`);
    this.response = response;
    this.isOpen = true;

    let unfinished = '';
    response.setEncoding('utf8').on('data', (text: string) => {
      const events = (unfinished + text).split('\n\n');
      unfinished = events.pop() ?? '';
      if (this.request === request) for (const event of events) this.take(event);
    });
    // A broken connection shows as a closed one.
    for (const emitter of [request, response]) emitter.on('error', () => {});
    response.on('close', () => (this.isOpen &&= this.request !== request));
    await once(response, 'data');
    return this;
  }

  close(): void {
    this.request?.destroy();
    this.request = undefined;
    this.isOpen = false;
  }

  private take(event: string): void {
    for (const line of event.split('\n')) {
      if (line.startsWith('id: ')) this.lastEventId = line.slice('id: '.length);
      if (line.startsWith('data: ')) this.messages.push(JSON.parse(line.slice('data: '.length)) as Message);
    }
  }
}
