import { Injectable } from '@nestjs/common';
import type { AuditReport } from '../../client/resources.js';
import { Database } from '../../database/database.js';
import { RedisConnection } from '../../redis/redis-connection.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { checkMysqlConsistency, type Finding } from './mysql-consistency.js';
import { type Comparison, comparisons } from './comparisons.js';
import { checkStockMoves } from './stock-moves.js';
import { Flusher } from '../flush/flusher.js';
import { readLedger } from '../ledger-rows.js';
import { MissingSales } from '../recovery/missing-sales.js';
import { scanHash } from '../recovery/restore-from-redis.js';
import { saleScript } from '../sale-script.js';
import { type Answer, SaleStore } from '../sale-store.js';
import { Verifier } from '../recovery/verifier.js';

const MAX_FINDINGS = 100;
const FLUSH_TIMEOUT_MS = 60_000;

const READ_FIELDS = saleScript(import.meta.url, 'read-fields');

/** Checks that MySQL's rows add up, and that Redis holds the same. The sale goes on meanwhile. */
@Injectable()
export class Audit {
  constructor(
    private readonly store: SaleStore,
    private readonly redis: RedisConnection,
    private readonly database: Database,
    private readonly flusher: Flusher,
    private readonly verifier: Verifier,
    private readonly missingSales: MissingSales,
  ) {}

  /** Undefined if there is no such sale. */
  async of(saleId: string): Promise<AuditReport | undefined> {
    const findings: Finding[] = [];
    if (await this.verifier.verify(saleId)) {
      await this.flusher.drain(saleId);
      try {
        for (const comparison of comparisons(this.database, saleId)) await this.compare(saleId, comparison, findings);
      } catch (error) {
        // A sale that closed meanwhile has left Redis, rightly.
        if ((await readLedger(this.database, saleId))?.state === 'open') throw error;
      }
    }
    const ledger = await readLedger(this.database, saleId);
    if (!ledger || ledger.state === 'deleted') return this.ofMissing(saleId);
    // A close during the comparison takes the sale's `personKey` out of MySQL first.
    if (ledger.state === 'closed') findings.length = 0;
    findings.unshift(...(await this.database.snapshot((sql) => checkMysqlConsistency(sql, saleId))));
    findings.push(...(await this.database.snapshot((sql) => checkStockMoves(sql, saleId))));
    return { saleId, ok: findings.length === 0, findings: findings.slice(0, MAX_FINDINGS) };
  }

  private async ofMissing(saleId: string): Promise<AuditReport | undefined> {
    const missing = await this.missingSales.find(saleId);
    if (!missing) return undefined;
    const detail = `MySQL lacks this sale, and Redis has it with ${missing.orderCount} orders. \`flashsale recover ${saleId}\` writes it back.`;
    return { saleId, ok: false, findings: [{ code: 'missing_sale', detail }] };
  }

  /** Goes through what Redis holds, and then through what MySQL holds, to find what either lacks. */
  private async compare(saleId: string, comparison: Comparison, findings: Finding[]): Promise<void> {
    const reported = new Set<string>();
    const report = async (suspects: string[]): Promise<void> => {
      for (const [field, finding] of await this.confirm(saleId, comparison, suspects)) {
        if (!reported.has(field)) findings.push(finding);
        reported.add(field);
      }
    };
    if (comparison.key !== 'meta') {
      for await (const page of scanHash(this.redis, this.store.key(saleId, comparison.key))) {
        if (findings.length >= MAX_FINDINGS) return;
        const fields = [...page.keys()];
        const [{ values }, expected] = await Promise.all([
          this.read(saleId, comparison, fields),
          comparison.expected(fields),
        ]);
        await report(fields.filter((field, at) => comparison.normalize(values[at]!) !== (expected.get(field) ?? '')));
      }
    }
    for await (const fields of comparison.storedFields()) {
      if (findings.length >= MAX_FINDINGS) return;
      const { values } = await this.read(saleId, comparison, fields);
      await report(comparison.key === 'meta' ? fields : fields.filter((_field, at) => values[at] === ''));
    }
  }

  /** A difference is real only if MySQL has caught up with a reading of Redis that then still stands. */
  private async confirm(saleId: string, comparison: Comparison, fields: string[]): Promise<[string, Finding][]> {
    if (fields.length === 0) return [];
    const before = await this.read(saleId, comparison, fields);
    await this.flusher.untilStored(before, { timeoutMs: FLUSH_TIMEOUT_MS });
    const expected = await comparison.expected(fields);
    const after = await this.read(saleId, comparison, fields);
    return fields.flatMap((field, at): [string, Finding][] => {
      const inRedis = comparison.normalize(before.values[at]!);
      const inMysql = expected.get(field) ?? '';
      if (inRedis === inMysql || after.values[at] !== before.values[at]) return [];
      return [[field, { code: comparison.code, detail: comparison.describe(field, inRedis, inMysql) }]];
    });
  }

  private async read(saleId: string, { key }: Comparison, fields: string[]): Promise<Answer> {
    const answer = await this.store.ask(saleId, READ_FIELDS, [key, fields.join('\n')]);
    if (typeof answer === 'string') throw new Unavailable('the sale is being verified');
    return answer;
  }
}
