import { escape, money, page } from './plumbing.js';

const { FLASHSALE_URL } = process.env;

export function home(session, prices, stock) {
  const products = Object.entries(prices).map(
    ([sku, price]) => `<li>${sku}, ${money(price)}, ${stock[sku]} in stock
      <button name="sku" value="${sku}">Add ${sku}</button></li>`,
  );
  return page(
    'Example store',
    `<p>${session ? `Hello, ${escape(session.customer)}.` : ''}</p>
    <script type="module" src="${FLASHSALE_URL}/widget.js"></script>
    <flash-sale sale="example"><a slot="sign-in" href="/sign-in">Sign in</a></flash-sale>
    <script type="module" src="/browser.js"></script>
    <h2>At the usual price</h2>
    <form method="post" action="/cart"><ul>${products.join('')}</ul></form>
    <form id="checkout" method="post" action="/orders"><input type="hidden" name="flashsaleId" />
      <p>In your cart: ${session?.cart.map(({ sku }) => sku).join(', ') || 'nothing'}. <button>Check out</button></p>
    </form>`,
  );
}

export function signIn() {
  return page(
    'Sign in',
    '<form method="post"><label>Name <input name="name" required /></label> <button>Sign in</button></form>',
  );
}

export function order({ id, lines, won, firstChargeId }, total, parcel) {
  const rows = (parcel?.lines ?? [...lines, ...(won?.lines ?? [])]).map((line, index) => {
    const { sku, quantity, unitPrice, returned = 0 } = line;
    const button = `<form method="post" action="/returns/${id}"><input type="hidden" name="line" value="${index}" />
      <button name="returned" value="${returned + 1}">Return one</button></form>`;
    return `<li>${quantity} × ${escape(sku)} at ${money(unitPrice)}${returned ? `, ${returned} returned` : ''}
      ${parcel && unitPrice > 0 && returned < quantity ? button : ''}</li>`;
  });
  let next = `<form method="post" action="/payments/${id}">
    <label>Address <input name="address" required /></label> <button>Go to payment</button></form>`;
  if (firstChargeId) next = '<p>Your payment has come. If we cannot ship, we will refund it.</p>';
  if (parcel) next = `<p>Shipped to ${escape(parcel.address)}.</p>`;
  return page(
    `Order ${id}`,
    `<ul>${rows.join('')}</ul><p>${money(total)} with shipping</p>${next}<a href="/">Back</a>`,
  );
}
