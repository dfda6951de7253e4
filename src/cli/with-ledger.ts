import { connect } from '../connections.js';
import type { Database } from '../database/database.js';
import { refuseUnmigratedDatabase } from '../database/format.js';
import { Audit } from '../ledger/audit/audit.js';
import { Flusher } from '../ledger/flush/flusher.js';
import { MissingSales } from '../ledger/recovery/missing-sales.js';
import { Verifier } from '../ledger/recovery/verifier.js';
import { SaleStore } from '../ledger/sale-store.js';
import { Log } from '../runtime/log.js';
import { withServers } from './attach.js';

const PATIENCE_MS = 3000;

interface LedgerParts {
  database: Database;
  flusher: Flusher;
  auditor: Audit;
  missingSales: MissingSales;
}

/** Runs `work` on what Redis and MySQL hold, without starting the service. */
export function withLedger<T>(work: (parts: LedgerParts) => Promise<T>): Promise<T> {
  return withServers(async (settings) => {
    const log = new Log(settings.logLevel);
    const connections = await connect(settings, undefined, PATIENCE_MS);
    const { redis, database } = connections;
    const store = new SaleStore(redis, settings);
    const flusher = new Flusher(store, database, log);
    const verifier = new Verifier(store, redis, database, flusher, settings, log);
    const missingSales = new MissingSales(store, redis, database, flusher);
    const auditor = new Audit(store, redis, database, flusher, verifier, missingSales);
    return refuseUnmigratedDatabase(database)
      .then(() => work({ database, flusher, auditor, missingSales }))
      .finally(() => connections.close());
  });
}
