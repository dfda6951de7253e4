import { SKU } from '../../support/admin.js';
import type { Buyer } from '../../support/buyers.js';
import { formatNumber } from '../../support/figures.js';
import { InboxStream } from '../../support/inbox-stream.js';
import { within } from '../../support/until.js';
import type { Measure } from '../bench.js';
import { peakResidentMb } from '../process-usage.js';

const STREAMS = 5000;
const AT_ONCE = 100;
const DELIVERY_TIMEOUT_MS = 60_000;

interface Listener {
  index: number;
  buyer: Buyer;
  stream: InboxStream;
  /** The ids of the orders, and the texts of the announcements, that it must hear of. */
  due: string[];
}

export default {
  summary: '5,000 inbox streams on two instances get their own messages, also across a reconnect',
  onRequest: true,

  async run(bench) {
    const { report } = bench;
    const first = await bench.startProduct();
    const instances = [first, await bench.startInstance(first.database)];
    const urlOf = (index: number): string => instances[index % instances.length]?.url ?? '';
    // A free order is paid at once, which makes a message.
    const items = [{ sku: SKU, price: 0, stock: 2 * STREAMS }];
    const saleId = await first.admin.openSale({ stock: 0, items, limitPerBuyer: null });
    const listeners = bench.session.buyers
      .take(STREAMS)
      .map((buyer, index): Listener => ({ index, buyer, stream: new InboxStream(buyer.token), due: [] }));
    const followers = listeners.filter(({ index }) => index % 5 === 0);
    bench.workspace.defer(() => listeners.forEach(({ stream }) => stream.close()));

    const buy = async ({ index, buyer, due }: Listener): Promise<void> => {
      due.push((await send('POST', `${urlOf(index >> 1)}/v1/sales/${saleId}/orders`, buyer, { sku: SKU })).id);
    };
    const announce = async (text: string): Promise<void> => {
      await first.admin.call('POST', `/sales/${saleId}/announcements`, { text });
      for (const { due } of followers) due.push(text);
    };
    const msUntilHeard = async (): Promise<number> => {
      const startedAt = performance.now();
      await within(DELIVERY_TIMEOUT_MS, async () =>
        listeners.every(({ stream, due }) => stream.messages.length >= due.length),
      );
      return performance.now() - startedAt;
    };

    await inGroups(followers, ({ index, buyer }) => send('PUT', `${urlOf(index)}/v1/sales/${saleId}/follow`, buyer));
    await inGroups(listeners, ({ index, stream }) => stream.connect(urlOf(index)));
    await inGroups(listeners, buy);
    const orderMs = await msUntilHeard();
    await announce('to open streams');
    const announcementMs = await msUntilHeard();

    for (const { stream } of listeners) stream.close();
    await announce('to closed streams');
    await inGroups(listeners, (listener) =>
      Promise.all([buy(listener), listener.stream.connect(urlOf(listener.index + 1))]),
    );
    await announce('to resumed streams');
    await msUntilHeard();

    let [missed, surplus] = [0, 0];
    for (const { stream, due } of listeners) {
      const heard = stream.messages.map(({ data }) => data.id ?? data.text);
      const found = due.filter((each) => heard.includes(each)).length;
      missed += due.length - found;
      surplus += heard.length - found;
    }
    report.figure('Inbox streams', STREAMS);
    report.mustBeZero('  not open at the end', listeners.filter(({ stream }) => !stream.isOpen).length);
    report.mustBeZero('  messages missed', missed);
    report.mustBeZero("  messages repeated, or somebody else's", surplus);
    report.note(
      `streams: ${formatNumber(listeners.flatMap(({ due }) => due).length)} messages were due. The last order's came ` +
        `${formatNumber(orderMs)} ms after its reply, an announcement reached ${formatNumber(followers.length)} followers in ` +
        `${formatNumber(announcementMs)} ms, and a process peaked at ${formatNumber(peakResidentMb(first.pid))} MB.`,
    );
  },
} satisfies Measure;

async function inGroups(listeners: Listener[], action: (listener: Listener) => Promise<unknown>): Promise<void> {
  for (let at = 0; at < listeners.length; at += AT_ONCE)
    await Promise.all(listeners.slice(at, at + AT_ONCE).map(action));
}

async function send(method: string, url: string, { token }: Buyer, body?: object): Promise<{ id: string }> {
  const reply = await fetch(url, { method, headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(`${method} ${url} got ${reply.status}: ${await reply.text()}`);
  return (await reply.json()) as { id: string };
}
