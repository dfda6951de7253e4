import type { BuyerClient, InboxMessage } from '../../../src/client/index.js';
import { pause } from '../../../src/client/transport.js';
import type { Buyer } from '../screen/facts.js';
import { Poll, RETRY_MS } from './poll.js';

const SHOWN_ANNOUNCEMENTS = 3;
// A message follows its cause by a moment, and a payment may follow the buyer's return by more.
const LOOKS_AGAIN_MS = [5000, 40_000];
const REFUND_DUE_MS = 60_000;

/** The buyer's messages about one sale. They come from MySQL, so they are read only when there is reason to expect one. */
export class Inbox {
  /** Newest first. */
  private messages: InboxMessage[] = [];
  private restsMs?: number[];
  private listening?: AbortController;
  private readonly poll: Poll;

  constructor(
    private readonly client: BuyerClient,
    private readonly saleId: string,
    private readonly listener: { onChange(): void; onStreamed(): void },
    signal: AbortSignal,
  ) {
    this.poll = new Poll(() => this.look(), signal);
  }

  facts(): Pick<Buyer, 'announcements' | 'payments' | 'cancelledByShop'> {
    const { messages } = this;
    return {
      announcements: messages.filter((message) => message.type === 'sale.announcement').slice(0, SHOWN_ANNOUNCEMENTS),
      payments: messages.flatMap(({ type, data }) => (type === 'payment.refund_due' ? [data] : [])),
      // Buyers are not told what they did themselves.
      cancelledByShop: messages.flatMap(({ type, data }) => (type === 'order.cancelled' ? [data.id] : [])),
    };
  }

  /** Reads now and, if a message may still be on its way, twice more. */
  expect(mayBeOnItsWay: boolean): void {
    this.restsMs = mayBeOnItsWay ? [...LOOKS_AGAIN_MS] : (this.restsMs ?? []);
    this.poll.wake();
  }

  /** Only a buyer who follows the sale holds a stream open. */
  listen(isWanted: boolean): void {
    if (isWanted === (this.listening !== undefined)) return;
    this.listening?.abort();
    this.listening = isWanted ? new AbortController() : undefined;
    if (this.listening) void this.stream(this.listening.signal);
  }

  private async look(): Promise<number> {
    if (!this.restsMs) return Infinity;
    const inbox = await this.client.listInbox().catch(() => undefined);
    if (inbox?.ok) this.take(inbox.data.data);
    const isOpen = !inbox?.ok || this.facts().payments.some(({ status }) => status === 'refund_due');
    return this.restsMs.shift() ?? (isOpen ? REFUND_DUE_MS : Infinity);
  }

  private async stream(signal: AbortSignal): Promise<void> {
    const onMessage = (message: InboxMessage): void => {
      if (message.saleId !== this.saleId) return;
      this.take([message]);
      if (message.type !== 'sale.announcement') this.listener.onStreamed();
    };
    // It throws when the page's `getToken` does, and ends by itself only on a refusal that would come again.
    while (!signal.aborted) {
      try {
        await this.client.watchInbox(onMessage, { signal, onOpen: () => this.expect(false) });
        return;
      } catch {
        await pause(RETRY_MS, signal);
      }
    }
  }

  private take(messages: InboxMessage[]): void {
    const all = [...this.messages, ...messages.filter(({ saleId }) => saleId === this.saleId)];
    const distinct = new Map(all.map((message) => [message.id, message]));
    this.messages = [...distinct.values()].sort((a, b) => Number(b.id) - Number(a.id));
    this.listener.onChange();
  }
}
