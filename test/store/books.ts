import type { Resource, Shop } from '../support/index.js';
import { type ExampleStore, FIRST_STOCK } from './example-store.js';

export const NO_FAULTS = {
  chargedInTwoOrders: [],
  shippedTooOften: [],
  neitherShippedNorDue: [],
  wrongCounts: [],
  statementDiffers: [],
};

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** Lays the books of the store, the provider and flashsale side by side after a sale's close, and lists what disagrees. */
export async function compareBooks(shop: Shop, store: ExampleStore, sale: Resource) {
  const { orders, parcels, stock } = store.data;
  const charges = await store.charges();
  const list = (what: string) => shop.admin.list(`/v1/admin/${what}?saleId=${sale.id}&limit=1000`);
  const [won, payments, statement] = await Promise.all([list('orders'), list('payments'), list('statement')]);
  const lines: any[] = parcels.flatMap((parcel) => parcel.lines);

  const chargedInTwoOrders = won.flatMap(({ id }) => {
    const holdsIt = (orderId: string) => orders[orderId].won.lines.some((line: any) => line.orderId === id);
    const charged = new Set(charges.map(({ orderId }) => orderId).filter(holdsIt));
    return charged.size > 1 ? [`${id} was charged in ${[...charged].join(' and ')}`] : [];
  });

  const shippedTooOften = won.flatMap(({ id, status, quantity }) => {
    const shipped = sum(lines.filter(({ orderId }) => orderId === id).map((line) => line.quantity));
    const sold = status === 'paid' || status === 'refunded' ? quantity : 0;
    return shipped > sold ? [`${id} is ${status} with ${quantity} units, and ${shipped} were shipped`] : [];
  });

  const neitherShippedNorDue = charges.flatMap(({ id, orderId, amount, refunded }) => {
    const shipped = parcels.filter(({ chargeId }) => chargeId === id).length;
    const status = payments.find(({ reference }) => reference === id)?.status;
    const isRight =
      shipped === 1
        ? status === 'applied'
        : shipped === 0 && status === (refunded === amount ? 'refunded' : 'refund_due');
    return isRight
      ? []
      : [`${id} of ${orderId}: ${shipped} parcels, ${refunded} of ${amount} refunded, status ${status}`];
  });

  const wrongCounts = Object.entries(stock).flatMap(([sku, count]) => {
    const gone = sum(lines.filter((line) => line.sku === sku).map(({ quantity, returned = 0 }) => quantity - returned));
    return count === FIRST_STOCK - gone ? [] : [`${sku}: the store counts ${count}, and has ${FIRST_STOCK - gone}`];
  });

  const references = new Set([...charges.map(({ id }) => id), ...statement.map(({ reference }) => reference)]);
  const statementDiffers = [...references].flatMap((reference) => {
    const stated = sum(statement.filter((row) => row.reference === reference).map(({ amount }) => amount));
    const charge = charges.find(({ id }) => id === reference);
    const kept = charge && charge.amount - charge.refunded;
    return stated === kept ? [] : [`${reference}: the statement has ${stated}, and the provider ${kept}`];
  });

  const faults = { chargedInTwoOrders, shippedTooOften, neitherShippedNorDue, wrongCounts, statementDiffers };
  return { faults, payments, statement, parcels };
}
