const $ = (selector) => document.querySelector(selector);
const money = (cents) => `$${(cents / 100).toFixed(2)}`;
const REFUSAL = '... on ErrorResult { errorCode message }';

/** Gives the one field that was asked for, and throws both kinds of Vendure's errors. */
async function shopApi(query, variables) {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch('/shop-api', { method: 'POST', headers, body: JSON.stringify({ query, variables }) });
  const { data, errors } = await response.json();
  if (errors) throw new Error(errors[0].message);
  const [result] = Object.values(data);
  if (result?.errorCode) throw new Error(result.paymentErrorMessage ?? result.transitionError ?? result.message);
  return result;
}

/** Runs an action of the customer's, and then shows how things stand. */
async function act(action) {
  $('#fault').textContent = $('#thanks').textContent = '';
  await action().catch((error) => ($('#fault').textContent = error.message));
  await show();
}

const sale = document.querySelector('flash-sale');
sale.getToken = () => shopApi('{ flashsaleToken }');
sale.addEventListener('flashsale-checkout', ({ detail: { id } }) =>
  act(() => shopApi('mutation ($id: String!) { addFlashsaleOrder(id: $id) { code } }', { id })),
);

// The rest is an ordinary Vendure storefront.

function onSubmit(selector, action) {
  $(selector).addEventListener('submit', (event) => {
    event.preventDefault();
    void act(() => action(Object.fromEntries(new FormData(event.target))));
  });
}

onSubmit('#sign-in', async (account) => {
  const signature = 'mutation ($email: String!, $password: String!)';
  const input = '{ emailAddress: $email, password: $password }';
  await shopApi(`${signature} { registerCustomerAccount(input: ${input}) { ${REFUSAL} } }`, account);
  await shopApi(`${signature} { login(username: $email, password: $password) { ${REFUSAL} } }`, account);
  sale.refresh();
});

function moveTo(state) {
  const why = '... on OrderStateTransitionError { transitionError }';
  return shopApi(`mutation { transitionOrderToState(state: "${state}") { ${REFUSAL} ${why} } }`);
}

async function reopenCart() {
  if ((await shopApi('{ activeOrder { state } }'))?.state === 'ArrangingPayment') await moveTo('AddingItems');
}

onSubmit('#checkout', async ({ address }) => {
  await reopenCart();
  const input = '{ streetLine1: $address, countryCode: "US" }';
  await shopApi(`mutation ($address: String!) { setOrderShippingAddress(input: ${input}) { ${REFUSAL} } }`, {
    address,
  });
  await moveTo('ArrangingPayment');
  const order = await shopApi(`mutation { addPaymentToOrder(input: { method: "card", metadata: {} }) {
    ... on Order { code totalWithTax } ... on PaymentDeclinedError { paymentErrorMessage } ${REFUSAL} } }`);
  $('#thanks').textContent = `Thank you. Order ${order.code} is paid, with ${money(order.totalWithTax)}.`;
  sale.refresh();
});

const ORDER = `state totalWithTax shippingWithTax shippingLines { id }
  lines { quantity linePrice lineTax flashsaleOrderId productVariant { name } }`;

async function show() {
  const customer = await shopApi('{ activeCustomer { emailAddress } }');
  $('#greeting').textContent = customer?.emailAddress ?? '';
  $('#sign-in').hidden = Boolean(customer);

  let order = await shopApi(`{ activeOrder { ${ORDER} } }`);
  $('#checkout').hidden = !order?.lines.length;
  if ($('#checkout').hidden) return;
  if (order.shippingLines.length === 0) {
    const [{ id }] = await shopApi('{ eligibleShippingMethods { id } }');
    const choose = `mutation ($id: ID!) { setOrderShippingMethod(shippingMethodId: [$id]) { ... on Order { ${ORDER} } } }`;
    order = await shopApi(choose, { id });
  }
  const rows = [
    ...order.lines.map(({ quantity, productVariant, flashsaleOrderId, linePrice }) => [
      `${quantity} × ${productVariant.name}${flashsaleOrderId ? ', from the sale' : ''}`,
      linePrice,
    ]),
    ['Tax', order.lines.reduce((tax, line) => tax + line.lineTax, 0)],
    ['Shipping', order.shippingWithTax],
    ['Total', order.totalWithTax],
  ];
  const table = $('#checkout table');
  table.replaceChildren();
  for (const [label, cents] of rows) {
    const row = table.insertRow();
    row.insertCell().textContent = label;
    row.insertCell().textContent = money(cents);
  }
}

async function showProducts() {
  const { items } = await shopApi('{ products(options: { take: 2 }) { items { variants { id name price } } } }');
  for (const { id, name, price } of items.flatMap(({ variants }) => variants)) {
    const button = document.createElement('button');
    button.textContent = `Add ${name}, ${money(price)}`;
    button.onclick = () =>
      act(async () => {
        await reopenCart();
        await shopApi(`mutation ($id: ID!) { addItemToOrder(productVariantId: $id, quantity: 1) { ${REFUSAL} } }`, {
          id,
        });
      });
    $('#products').append(button);
  }
}

void act(showProducts);
