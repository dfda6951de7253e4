import { randomUUID } from 'node:crypto';
import { createSigner } from 'fast-jwt';
import type { Measure } from '../bench.js';
import { reportPairs } from '../pairs.js';
import type { Sample } from '../report.js';
import { type PreparedRequest, purchases, request } from '../requests.js';

const INVITATIONS = 200_000;
const CODES_PER_CALL = 50_000;
const ORDERS_PER_SAMPLE = 4000;
const PAIRS = { pairsPerRound: 4, warmUpPairs: 2 };

const codeOf = (number: number): string => `PERSONAL-${number}`;

export default {
  summary: 'orders a second with onePer and 200,000 personal codes, against a plain sale',
  onRequest: true,

  async run(bench) {
    const { report, session } = bench;
    const product = await bench.startProduct();
    const plainId = await bench.openAmpleSale(product);
    const peopleId = await bench.openAmpleSale(product, { onePer: ['phone'], access: [{ invited: true }] });
    const startedMs = performance.now();
    for (let first = 0; first < INVITATIONS; first += CODES_PER_CALL) {
      const codes = Array.from({ length: CODES_PER_CALL }, (_, at) => codeOf(first + at));
      await product.admin.call('POST', `/sales/${peopleId}/invitations`, { codes });
    }
    report.note(`people: adding the codes took ${Math.round(performance.now() - startedMs)} ms.`);

    const sign = createSigner({ key: session.secrets.JWT_SECRET, expiresIn: 3_600_000 });
    let buyers = 0;
    // Each buyer has a phone of their own, and in the sale for the invited a code of their own.
    const purchase = (saleId: string): PreparedRequest => {
      const number = buyers++;
      const { path, body } = purchases(saleId, saleId === peopleId ? { code: codeOf(number) } : {});
      const token = sign({ sub: session.buyers.next().id, phone: `+49170${number}` });
      return request('POST', path, { token, headers: { 'Idempotency-Key': randomUUID() }, body });
    };
    const sell = (saleId: string): Promise<Sample> => {
      const requests = Array.from({ length: ORDERS_PER_SAMPLE }, () => purchase(saleId));
      return bench.sample(product, saleId, 201, { requests, count: ORDERS_PER_SAMPLE });
    };
    await reportPairs(
      bench,
      { ...PAIRS, figure: 'Orders with onePer and 200,000 personal codes', unit: '× a plain sale' },
      ['plain', () => sell(plainId)],
      ['onePer and codes', () => sell(peopleId)],
    );
  },
} satisfies Measure;
