import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Database } from '../../database/database.js';
import { Problem } from '../../http/problems/problem.js';
import { Flusher } from '../../ledger/flush/flusher.js';
import { readLedger } from '../../ledger/ledger-rows.js';
import type { PaymentFilters } from '../../payments/payment.dto.js';
import type { StatementFilters } from '../../payments/statement/statement.dto.js';
import { Log } from '../../runtime/log.js';
import { within } from '../../runtime/within.js';
import { NO_SALE } from '../../sales/sales.js';
import { paymentsTable, statementTable, type Table, TABLES } from './tables.js';

const MAX_RUNNING = 8;
const FLUSH_PATIENCE_MS = 2000;
const STALLED_DOWNLOAD_MS = 60_000;

interface Writer {
  writeFile: (table: Table) => AsyncGenerator<Uint8Array>;
}

export const FORMATS = {
  csv: { mediaType: 'text/csv', suffix: '; charset=utf-8', load: (): Promise<Writer> => import('./csv-writer.js') },
  xlsx: {
    mediaType: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
    suffix: '',
    load: (): Promise<Writer> => import('./xlsx-writer.js'),
  },
};

const BUSY = Problem.unavailable(`This process is already sending ${MAX_RUNNING} exports.`);

/** Sends rows as a file, reading each page only when the client has taken the one before. */
@Injectable()
export class Exports {
  private running = 0;

  constructor(
    private readonly database: Database,
    private readonly flusher: Flusher,
    private readonly log: Log,
  ) {}

  async sendOfSale(
    saleId: string,
    table: keyof typeof TABLES,
    format: keyof typeof FORMATS,
    reply: FastifyReply,
  ): Promise<void> {
    const ledger = await readLedger(this.database, saleId);
    if (!ledger || ledger.state === 'deleted') throw NO_SALE;
    if (ledger.state === 'open') await this.catchUp(saleId);
    await this.send(`${saleId}-${table}`, TABLES[table](this.database, saleId), format, reply);
  }

  /** MySQL has every payment that was acknowledged, so there is nothing to catch up with. */
  sendPayments(filters: PaymentFilters, format: keyof typeof FORMATS, reply: FastifyReply): Promise<void> {
    return this.send('payments', paymentsTable(this.database, filters), format, reply);
  }

  sendStatement(filters: StatementFilters, format: keyof typeof FORMATS, reply: FastifyReply): Promise<void> {
    return this.send('statement', statementTable(this.database, filters), format, reply);
  }

  private async send(name: string, table: Table, format: keyof typeof FORMATS, reply: FastifyReply): Promise<void> {
    const { mediaType, suffix, load } = FORMATS[format];
    const { writeFile } = await load();
    if (this.running >= MAX_RUNNING) throw BUSY;

    const chunks = reply.request.method === 'HEAD' ? [] : writeFile(table);
    const file = Readable.from(chunks, { objectMode: false });
    this.running++;
    file.once('close', () => this.running--);
    // Fastify then breaks the connection, so that half a file never looks whole.
    file.once('error', (error) => this.log.fault('an export', error, { file: name, requestId: reply.request.id }));
    reply.raw.setTimeout(STALLED_DOWNLOAD_MS, () => reply.raw.destroy());
    await reply
      .header('content-type', mediaType + suffix)
      .header('content-disposition', `attachment; filename="${name}.${format}"`)
      .send(file);
  }

  /** So that the file holds the order that was just made. Without Redis, what MySQL has is still worth having. */
  private async catchUp(saleId: string): Promise<void> {
    await within(FLUSH_PATIENCE_MS, 'the flush', this.flusher.drain(saleId)).catch((error: unknown) =>
      this.log.fault('a flush', error, { saleId }),
    );
  }
}
