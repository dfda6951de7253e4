import { unique } from '../../../test/support/index.js';
import { REFUSAL, type Vendure } from './vendure.js';

export const ORDER = `id code state totalWithTax payments { id state }
  lines { id quantity unitPrice unitPriceWithTax productVariant { sku } }`;
const RESULT = `... on Order { ${ORDER} } ${REFUSAL}`;

/** Somebody at Vendure's Shop API. */
export class Customer {
  /** Such as `?currencyCode=JPY`. */
  search = '';

  constructor(
    private readonly vendure: Vendure,
    readonly id: string,
    readonly token: string,
  ) {}

  call(query: string, variables?: object): Promise<any> {
    return this.vendure.call(`shop-api${this.search}`, this.token, query, variables);
  }

  cart(): Promise<any> {
    return this.call(`{ activeOrder { ${ORDER} } }`);
  }

  addWon({ id }: { id: string }): Promise<any> {
    return this.call(`mutation ($id: String!) { addFlashsaleOrder(id: $id) { ${ORDER} } }`, { id });
  }

  addItem({ id }: { id: string }, quantity = 1): Promise<any> {
    return this.call(`mutation { addItemToOrder(productVariantId: ${id}, quantity: ${quantity}) { ${RESULT} } }`);
  }

  adjust({ id }: { id: string }, quantity: number, more = ''): Promise<any> {
    return this.call(`mutation { adjustOrderLine(orderLineId: ${id}, quantity: ${quantity} ${more}) { ${RESULT} } }`);
  }

  async arrangePayment(): Promise<any> {
    await this.call('mutation { setOrderShippingMethod(shippingMethodId: [1]) { __typename } }');
    return this.moveTo('ArrangingPayment');
  }

  moveTo(state: string): Promise<any> {
    const why = '... on OrderStateTransitionError { transitionError }';
    return this.call(`mutation { transitionOrderToState(state: "${state}") { ${RESULT} ${why} } }`);
  }

  pay(state = 'Settled'): Promise<any> {
    return this.call(`mutation { addPaymentToOrder(input: { method: "provider", metadata: { state: "${state}" } }) {
      ${RESULT} ... on PaymentDeclinedError { paymentErrorMessage } } }`);
  }

  async checkOut(state?: string): Promise<any> {
    const arranged = await this.arrangePayment();
    return arranged.errorCode ? arranged : this.pay(state);
  }
}

/** Customers who are signed in. They are written straight into the database, since registering takes far longer. */
export async function signIn(vendure: Vendure, count: number): Promise<Customer[]> {
  const name = unique('customer');
  const ours = `$.user WHERE identifier LIKE '${name}-%'`;
  const identifiers = Array.from({ length: count }, (_, n) => [`${name}-${n}@shop.example`, true]);
  await vendure.sql('INSERT INTO $.user (identifier, verified) VALUES ?', [identifiers]);
  const users: any[] = await vendure.sql(`SELECT id, identifier FROM ${ours}`);
  const [role] = await vendure.sql("SELECT id FROM $.role WHERE code = '__customer_role__'");
  const insert = (table: string, row: (user: any) => unknown[]) =>
    vendure.sql(`INSERT INTO $.${table} VALUES ?`, [users.map(row)]);
  await insert('user_roles_role (userId, roleId)', ({ id }) => [id, role.id]);
  await insert('customer (userId, emailAddress, firstName, lastName)', ({ id, identifier }) => [
    id,
    identifier,
    '',
    '',
  ]);
  await insert('session (userId, token, type, expires, invalidated, authenticationStrategy, apiType)', (user) => [
    user.id,
    user.identifier,
    'AuthenticatedSession',
    new Date(Date.now() + 365 * 24 * 3600 * 1000),
    false,
    'native',
    'shop',
  ]);
  const customers: any[] = await vendure.sql('SELECT id, emailAddress FROM $.customer WHERE userId IN (?)', [
    users.map(({ id }) => id),
  ]);
  const inChannel = customers.map(({ id }) => [id, 1]);
  await vendure.sql('INSERT INTO $.customer_channels_channel (customerId, channelId) VALUES ?', [inChannel]);
  return customers.map(({ id, emailAddress }) => new Customer(vendure, String(id), emailAddress));
}
