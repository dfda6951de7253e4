import { type Role, Settings } from '../config/settings.js';
import { checkAddresses } from '../doctor/machine-checks.js';
import { about, type Check } from '../doctor/check.js';
import { examine } from '../doctor/examine.js';
import { badSetting, checkSettings } from '../doctor/settings-checks.js';
import { withServers } from './attach.js';
import { print } from './output.js';

export async function doctor({ json, role = 'all' }: { json: boolean; role?: Role }): Promise<number> {
  const checks = await withServers(({ environment }) =>
    examineAll(new Settings(environment, { role, demo: false })),
  ).catch((error: unknown) => about('Settings', [badSetting(error)]));
  const ok = checks.every(({ severity }) => severity !== 'danger');
  print(json ? JSON.stringify({ ok, checks }, null, 2) : describe(checks));
  return ok ? 0 : 1;
}

/** Also what a boot finds out for itself. */
async function examineAll(settings: Settings): Promise<Check[]> {
  return [
    ...about('Settings', await checkSettings(settings)),
    ...(await examine(settings)),
    ...about('This machine', await checkAddresses(settings)),
  ];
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
