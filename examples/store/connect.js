/** Run once with `ADMIN_TOKEN`, before the first sale is made. Returns the store's two settings. */
export async function connect(admin, storeUrl) {
  const key = await admin.request('POST', '/v1/admin/keys', { body: { name: 'store', role: 'shop' } });
  if (!key.ok) throw new Error(key.problem.detail);
  const url = `${storeUrl}/flashsale-events`;
  const webhook = await admin.createWebhook({ url, types: ['order.paid', 'stock.moved'] });
  if (!webhook.ok) throw new Error(webhook.problem.detail);
  return { FLASHSALE_KEY: key.data.token, FLASHSALE_WEBHOOK_SECRET: webhook.data.secret };
}
