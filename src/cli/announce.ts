import { randomInt } from 'node:crypto';
import { signBuyerToken } from '../auth/token-verifier.js';
import type { Settings } from '../config/settings.js';
import { print } from './output.js';

export interface Started {
  url: string;
  adminUrl?: string;
  demoSaleId?: string;
}

/** Tells a person at a terminal how to go on. Outside the demo, the token is never written where a log may keep it. */
export function announce(
  { url, demoSaleId }: Started,
  settings: Settings,
  { isTokenGenerated }: { isTokenGenerated: boolean },
): void {
  if (!settings.servesApi || (!demoSaleId && !isTokenGenerated)) return;
  const showsToken = isTokenGenerated && (demoSaleId !== undefined || process.stdout.isTTY);
  const whereToken = isTokenGenerated ? `is kept in ${settings.dataDir}/secrets.json` : 'is your ADMIN_TOKEN';
  print(`\nflashsale is listening on ${url}\n`);
  if (demoSaleId) print(`  Demo shop      ${url}/`);
  print(`  Dashboard      ${url}/admin`);
  print(`  API reference  ${url}/docs`);
  print(`  Admin token    ${showsToken ? settings.adminToken : whereToken}\n`);
  if (demoSaleId && settings.jwt.secret) print(curlLines(url, demoSaleId, settings));
}

function curlLines(url: string, saleId: string, settings: Settings): string {
  const token = signBuyerToken(String(randomInt(1e8, 1e9)), settings.jwt);
  return [
    'Paste these lines to buy a phone and pay for it:',
    '',
    `BUYER='Authorization: Bearer ${token}'`,
    `ORDER=$(curl -s ${url}/v1/sales/${saleId}/orders -H "$BUYER" -H 'Content-Type: application/json' -d '{"sku":"PHONE-1"}'); echo "$ORDER"`,
    `curl -s -X POST ${url}/v1/orders/$(echo "$ORDER" | cut -d'"' -f4)/sandbox-payment -H "$BUYER"; echo`,
    '',
  ].join('\n');
}
