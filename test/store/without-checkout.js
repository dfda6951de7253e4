// Loaded before the example store, this takes its checkout call out. The store then only reads the cart, as one would
// that had never heard of the call.
import { AdminClient } from 'flashsale/client';

AdminClient.prototype.startCheckout = async function (id) {
  const read = await this.getOrder(id);
  if (!read.ok) return read;
  const orders = read.data.cartId ? (await this.getCart(id)).data.orders : [read.data];
  const lines = orders.map(({ id, sku, quantity, unitPrice }) => ({ orderId: id, sku, quantity, unitPrice }));
  return { ...read, data: { ...read.data, amount: read.data.cartAmount ?? read.data.amount, lines } };
};
