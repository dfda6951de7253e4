import type { Settings } from '../config/settings.js';
import { connect } from '../connections.js';
import { Audit, type AuditReport } from '../ledger/audit/audit.js';
import { Flusher } from '../ledger/flush/flusher.js';
import { ledgersInRedis } from '../ledger/ledger-rows.js';
import { SaleStore } from '../ledger/sale-store.js';
import { Verifier } from '../ledger/recovery/verifier.js';
import { Log } from '../runtime/log.js';
import { withServers } from './attach.js';
import { print } from './output.js';

const PATIENCE_MS = 3000;

export async function audit(saleId: string | undefined, { json }: { json: boolean }): Promise<number> {
  const reports = await withServers((settings) => auditSales(settings, saleId));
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

async function auditSales(settings: Settings, saleId?: string): Promise<AuditReport[]> {
  const log = new Log(settings.logLevel);
  const connections = await connect(settings, undefined, PATIENCE_MS);
  const { redis, database } = connections;
  try {
    const store = new SaleStore(redis, settings);
    const flusher = new Flusher(store, database, log);
    const auditor = new Audit(store, redis, database, flusher, new Verifier(store, redis, database, flusher, log));
    const reports: AuditReport[] = [];
    for (const id of saleId ? [saleId] : (await ledgersInRedis(database)).map((ledger) => ledger.saleId)) {
      const report = await auditor.of(id);
      if (report) reports.push(report);
      else if (saleId) throw new Error(`there is no sale ${saleId}`);
    }
    return reports;
  } finally {
    await connections.close();
  }
}
