import { useState } from 'react';
import { randomId } from '../../shared/random-id.js';
import { path, Refusal, request } from '../api/requests.js';
import type { Sale } from '../api/types.js';
import { newSaleBody, type SaleValues } from './sale-values.js';

type Body = ReturnType<typeof newSaleBody>;

export interface Created {
  sale: Sale;
  /** False if an earlier try made it, and the form has changed since. */
  isAsEntered: boolean;
}

function outline({ title, currency, startsAt, endsAt, items }: Body | Sale): string {
  return JSON.stringify([title, currency, startsAt, endsAt, items.map(({ sku, price }) => [sku, price])]);
}

/** Another's sale may have the id: the reply that was lost could have been a refusal. */
async function saleMadeBy(body: Body): Promise<Sale | undefined> {
  try {
    const sale = await request<Sale>('GET', path`/sales/${body.id}`);
    return outline(sale) === outline(body) ? sale : undefined;
  } catch (error) {
    if (error instanceof Refusal && error.code === 'not_found') return undefined;
    throw error;
  }
}

/** Makes one sale however often it is called: after a try whose outcome is unknown, it first looks for what that made. */
export function useCreateSale(): (values: SaleValues) => Promise<Created> {
  const [{ generatedId, unanswered }] = useState(() => ({
    generatedId: `sale-${randomId(4)}`,
    unanswered: [] as Body[],
  }));
  return async (values) => {
    const body = newSaleBody({ ...values, id: values.id || generatedId });
    for (const earlier of unanswered) {
      const sale = await saleMadeBy(earlier);
      if (sale) return { sale, isAsEntered: JSON.stringify(earlier) === JSON.stringify(body) };
    }
    try {
      return { sale: await request<Sale>('POST', '/sales', { body }), isAsEntered: true };
    } catch (error) {
      const isRefused = error instanceof Refusal && ['invalid_request', 'already_exists'].includes(error.code);
      if (!isRefused) unanswered.push(body);
      throw error;
    }
  };
}
