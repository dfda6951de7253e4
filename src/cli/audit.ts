import type { AuditReport } from '../client/resources.js';
import { ledgersInRedis } from '../ledger/ledger-rows.js';
import { print } from './output.js';
import { withLedger } from './with-ledger.js';

export async function audit(saleId: string | undefined, { json }: { json: boolean }): Promise<number> {
  const reports = await auditSales(saleId);
  const ok = reports.every((report) => report.ok);
  if (json) {
    print(JSON.stringify(saleId === undefined ? { ok, sales: reports } : reports[0], null, 2));
  } else {
    if (reports.length === 0) print('No sale is open.');
    for (const report of reports) {
      print(`${report.saleId}: ${report.ok ? 'ok' : 'the books do not agree'}`);
      for (const { code, detail } of report.findings) print(`  ${code}: ${detail}`);
    }
  }
  return ok ? 0 : 1;
}

function auditSales(saleId?: string): Promise<AuditReport[]> {
  return withLedger(async ({ database, auditor, missingSales }) => {
    const ids = saleId
      ? [saleId]
      : [...(await ledgersInRedis(database)).map((ledger) => ledger.saleId), ...(await missingSales.ids())];
    const reports: AuditReport[] = [];
    for (const id of new Set(ids)) {
      const report = await auditor.of(id);
      if (report) reports.push(report);
      else if (saleId) throw new Error(`there is no sale ${saleId}`);
    }
    return reports;
  });
}

export async function recover(saleId: string): Promise<number> {
  const recovered = await withLedger(({ missingSales }) => missingSales.recover(saleId));
  if (!recovered) throw new Error(`Redis has no sale ${saleId} that MySQL lacks`);
  print(`${saleId}: written back to MySQL. Orders: ${recovered.orderCount}.`);
  return 0;
}
