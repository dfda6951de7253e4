import type { INestApplicationContext } from '@nestjs/common';
import { Database } from './database/database.js';
import { ledgersInRedis } from './ledger/ledger-rows.js';
import { Verifier } from './ledger/recovery/verifier.js';
import { Refunds } from './payments/refunds/refunds.js';
import { Log } from './runtime/log.js';

// The steps of a migration that need the running service. Neither stops the boot if it fails.

/** A verify migrates a sale's keys, which shuts out an older process that was cut off. The sweep tries a failed one again. */
export async function migrateOpenSales(app: INestApplicationContext): Promise<void> {
  const verifying = (await ledgersInRedis(app.get(Database))).map(({ saleId }) =>
    app
      .get(Verifier)
      .verify(saleId)
      .catch((error: unknown) => app.get(Log).fault('migrating a sale', error, { saleId })),
  );
  await Promise.all(verifying);
}

/** Format 2 acknowledged some refunds and left them for later. One that fails here waits for the next boot. */
export async function applyPostponedRefunds(app: INestApplicationContext): Promise<void> {
  const database = app.get(Database);
  const postponed = await database.query<{ id: string; provider: string; reference: string }>(
    'SELECT id, provider, reference FROM postponed_refunds ORDER BY id',
  );
  for (const { id, provider, reference } of postponed) {
    try {
      await app.get(Refunds).applyEarlierReports({ provider, reference });
      await database.execute('DELETE FROM postponed_refunds WHERE id = ?', [BigInt(id)]);
    } catch (error) {
      app.get(Log).fault('a postponed refund', error, { provider, reference });
    }
  }
}
