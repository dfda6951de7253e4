import type { Measure } from '../bench.js';
import { request } from '../requests.js';
import { refusing } from './refusals.js';

export default {
  summary: 'refusals and reads of a sale that has not started, against bare Fastify',
  onRequest: true,

  async run(bench) {
    const { report } = bench;
    const product = await bench.startProduct();
    const saleId = await product.admin.openSale({ stock: 1000, startsAt: new Date(Date.now() + 3_600_000) });
    const read = { requests: [request('GET', `/v1/sales/${saleId}`)], status: 200, text: `"id":"${saleId}"` };
    const medians = await bench.interleave({
      refusals: refusing(bench, product, saleId, '"code":"not_started"'),
      'GET /v1/sales/{id}': (seconds) => bench.drive(product, { ...read, seconds }),
      'bare Fastify': bench.selling(await bench.startBaseline('fastify')),
    });

    const overFastify = (name: keyof typeof medians): number =>
      medians[name].perSecond / medians['bare Fastify'].perSecond;
    report.figure('Refusals, before the start', overFastify('refusals'), '× bare Fastify');
    report.figure('GET /v1/sales/{id}', overFastify('GET /v1/sales/{id}'), '× bare Fastify');
    const { headers } = await fetch(`${product.url}/v1/sales/${saleId}`);
    if (!headers.has('etag') || !/public, max-age=\d/.test(headers.get('cache-control') ?? '')) {
      throw new Error('The sale lacks the ETag or the public Cache-Control that a CDN needs');
    }
  },
} satisfies Measure;
