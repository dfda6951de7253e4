import { formatNumber } from '../../support/figures.js';
import type { Measure } from '../bench.js';
import { peakResidentMb } from '../process-usage.js';
import { RawConnection } from '../raw-connection.js';

const HELD = 15_000;
const AT_ONCE = 250;
// Behind a load balancer an idle connection must outlive the balancer's own 60 s.
const TIMEOUT_SECONDS = 90;

const STALLS = {
  'that sends nothing': '',
  'with unfinished headers': 'POST /v1/sales/slow/orders HTTP/1.1\r\nHost: bench\r\n',
  'idle after a reply': 'GET /v1/time HTTP/1.1\r\nHost: bench\r\n\r\n',
};

export default {
  summary: '15,000 open connections are served, and slow or idle ones time out',
  onRequest: true,

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    const saleId = await bench.openAmpleSale(product);
    const unfinishedBody =
      `POST /v1/sales/${saleId}/orders HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer ${session.buyers.next().token}\r\n` +
      'Content-Type: application/json\r\nContent-Length: 100\r\n\r\n{';
    const stalled = await Promise.all(
      Object.entries({ ...STALLS, 'with an unfinished body': unfinishedBody }).map(async ([kind, text]) => ({
        kind,
        seconds: (await RawConnection.open(product.url)).secondsUntilDropped(text, TIMEOUT_SECONDS + 1),
      })),
    );

    const held: RawConnection[] = [];
    let served = 0;
    try {
      while (held.length < HELD) {
        const opened = await Promise.all(Array.from({ length: AT_ONCE }, () => RawConnection.open(product.url)));
        held.push(...opened);
        // A reply proves that the service, and not just the kernel, has taken the connection.
        await Promise.all(opened.map((connection) => connection.send('GET', '/v1/time')));
      }
      for (let first = 0; first < HELD; first += AT_ONCE) {
        const group = held.slice(first, first + AT_ONCE);
        const replies = await Promise.all(group.map((connection) => connection.buy(saleId, session.buyers.next())));
        served += replies.filter(({ status }) => status === 201).length;
      }
    } finally {
      for (const connection of held) connection.close();
    }

    report.figure('Connections open at once that each bought', served);
    report.mustBeZero('  those that did not', HELD - served);
    report.note(`connections: the process peaked at ${formatNumber(peakResidentMb(product.pid))} MB.`);
    for (const { kind, seconds } of stalled) {
      report.figure(`Connection ${kind}: dropped after`, await seconds, 's');
    }
  },
} satisfies Measure;
