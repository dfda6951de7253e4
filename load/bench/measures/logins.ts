import { generateKeyPairSync } from 'node:crypto';
import { Buyers } from '../../support/buyers.js';
import type { Bench, Contender, Measure, Trial } from '../bench.js';
import { type PreparedRequest, purchasesBy } from '../requests.js';
import { SOLD_OUT } from './refusals.js';

const STOCK = 1000;
// Enough that none of them comes near RATE_LIMIT_BUYER.
const RETURNING_BUYERS = 5000;

export default {
  summary: 'refusals of buyers who come again, with ES256 tokens against HS256',

  async run(bench) {
    const { publicKey, privateKey } = generateKeyPairSync('ec', {
      namedCurve: 'prime256v1',
      publicKeyEncoding: { type: 'spki', format: 'pem' },
      privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
    });
    const [withSecret, withKey] = await Promise.all([
      bench.startProduct(),
      bench.startProduct({ JWT_SECRET: '', JWT_PUBLIC_KEY: publicKey }),
    ]);
    const medians = await bench.interleave({
      'HS256, again': await comingAgain(bench, 'HS256', withSecret, bench.session.buyers),
      'ES256, again': await comingAgain(
        bench,
        'ES256',
        withKey,
        new Buyers({ secret: privateKey, secretAlgorithm: 'ES256' }),
      ),
    });
    const ratio = medians['ES256, again'].perSecond / medians['HS256, again'].perSecond;
    bench.report.figure('Refusals of buyers who come again with an ES256 token', ratio, '× with HS256');
  },
} satisfies Measure;

/** Sells out, and refuses each of the buyers once. */
async function comingAgain(bench: Bench, algorithm: string, product: Contender, buyers: Buyers): Promise<Trial> {
  const saleId = await product.admin.openSale({ stock: STOCK });
  const attempts = (count: number): PreparedRequest[] => purchasesBy(buyers.take(count), saleId);
  await bench.sample(product, saleId, 201, { requests: attempts(STOCK), count: STOCK });

  const refusals = { requests: attempts(RETURNING_BUYERS), status: 409, text: SOLD_OUT };
  const firstVisits = await bench.drive(product, { ...refusals, count: RETURNING_BUYERS });
  bench.report.addSeries(`logins: ${algorithm}, first visit to a cold process`, [firstVisits]);
  return (seconds) => bench.drive(product, { ...refusals, seconds });
}
