import type { BuyerClient, InboxMessage } from '../../../src/client/index.js';
import { pause } from '../../../src/client/transport.js';
import { RETRY_MS } from './poll.js';

const SHOWN = 3;

type Announcement = Extract<InboxMessage, { type: 'sale.announcement' }>;

/** The inbox of a buyer who follows the sale. Nobody else holds a stream open. */
export class News {
  /** Newest first. */
  announcements: Announcement[] = [];
  private listening?: AbortController;

  constructor(
    private readonly client: BuyerClient,
    private readonly saleId: string,
    private readonly onMessage: () => void,
  ) {}

  listen(isWanted: boolean): void {
    if (isWanted === (this.listening !== undefined)) return;
    this.listening?.abort();
    this.listening = isWanted ? new AbortController() : undefined;
    if (this.listening) void this.stream(this.listening.signal);
  }

  private async stream(signal: AbortSignal): Promise<void> {
    const catchUp = async (): Promise<void> => {
      const inbox = await this.client.listInbox();
      if (inbox.ok) this.take(inbox.data.data);
    };
    const onOpen = (): void => void catchUp().catch(() => undefined);
    // It throws when the page's `getToken` does, and ends by itself only on a refusal that would come again.
    while (!signal.aborted) {
      try {
        await this.client.watchInbox((message) => this.take([message]), { signal, onOpen });
        return;
      } catch {
        await pause(RETRY_MS, signal);
      }
    }
  }

  private take(messages: InboxMessage[]): void {
    const ours = messages.filter(({ saleId }) => saleId === this.saleId);
    if (ours.length === 0) return;
    const all = [...this.announcements, ...ours.filter((message) => message.type === 'sale.announcement')];
    const distinct = [...new Map(all.map((message) => [message.id, message])).values()];
    this.announcements = distinct.sort((a, b) => Number(b.id) - Number(a.id)).slice(0, SHOWN);
    this.onMessage();
  }
}
