import type { Check } from '../doctor/check.js';
import { examine } from '../doctor/examine.js';
import { withServers } from './attach.js';
import { print } from './output.js';

export async function doctor({ json }: { json: boolean }): Promise<number> {
  const checks = await withServers(examine);
  const ok = checks.every(({ severity }) => severity !== 'danger');
  print(json ? JSON.stringify({ ok, checks }, null, 2) : describe(checks));
  return ok ? 0 : 1;
}

function describe(checks: Check[]): string {
  const lines = checks.flatMap(({ subject, severity, detail, remedy }, at) => [
    ...(subject === checks[at - 1]?.subject ? [] : [subject]),
    `  ${severity.padEnd(8)} ${detail}`,
    ...(remedy ? [`  ${''.padEnd(8)} ${remedy}`] : []),
  ]);
  const count = (severity: Check['severity']): number => checks.filter((check) => check.severity === severity).length;
  const verdict = count('danger') > 0 ? 'Not ready for a sale' : 'Ready for a sale';
  return [...lines, '', `${verdict}. Dangers: ${count('danger')}. Warnings: ${count('warning')}.`].join('\n');
}
