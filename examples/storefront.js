// A storefront on an origin of its own. docs/widget.md says how to run it.
import { createServer } from 'node:http';
import { createSigner } from 'fast-jwt';

const { FLASHSALE_URL = 'http://127.0.0.1:3000', JWT_SECRET, SALE = 'demo-room', SHOP_PORT = 8080 } = process.env;
const sign = createSigner({ key: JWT_SECRET, expiresIn: '15m' });

const page = `<!doctype html><html lang="en"><title>My shop</title>
<meta name="viewport" content="width=device-width" /><link rel="icon" href="data:," />
<script type="module" src="${FLASHSALE_URL}/widget.js"></script>
<flash-sale sale="${SALE}" style="font-family: system-ui; max-width: 60rem; margin: auto"></flash-sale>
<script type="module">
  const sale = document.querySelector('flash-sale');
  sale.getToken = async () => (await fetch('/token')).text();
  // A real shop goes to its checkout here. The demo's sandbox pays with no money.
  sale.addEventListener('flashsale-checkout', async ({ detail }) => {
    const headers = { authorization: 'Bearer ' + (await sale.getToken()) };
    await fetch('${FLASHSALE_URL}/v1/orders/' + detail.id + '/sandbox-payment', { method: 'POST', headers });
    sale.refresh();
  });
</script>`;

createServer((request, response) => {
  // A real shop takes the buyer from its own session.
  if (request.url === '/token') response.end(sign({ sub: 'alice' }));
  else response.setHeader('content-type', 'text/html; charset=utf-8').end(page);
}).listen(SHOP_PORT, '127.0.0.1', () => console.log(`The storefront is at http://127.0.0.1:${SHOP_PORT}/`));
