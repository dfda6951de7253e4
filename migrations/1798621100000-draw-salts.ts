import type { QueryRunner } from 'typeorm';
import { AddColumns } from './columns.js';
import { CreateTables } from './tables.js';

// The ranks of erased buyers, which stay in the published draw but belong to no entry.
class ErasedRanks extends CreateTables {
  protected readonly tables = {
    erased_ranks: `
      sale_id VARBINARY(64) NOT NULL,
      draw_sku VARBINARY(256) NOT NULL,
      draw_rank VARBINARY(64) NOT NULL,
      PRIMARY KEY (sale_id, draw_sku, draw_rank)`,
  };
}

export class DrawSalts1798621100000 extends AddColumns {
  protected readonly columns = { line_entries: { salt: 'VARBINARY(32)' } };

  override async up(runner: QueryRunner): Promise<void> {
    await super.up(runner);
    await new ErasedRanks().up(runner);
    // Earlier erasures left reasons and ranks. They are begun again under the same name, and a worker finishes them.
    const isErased = "buyer_id LIKE 'erased-%' AND LENGTH(buyer_id) = 39";
    await runner.query(
      `INSERT IGNORE INTO erasures (buyer_id, name)
       SELECT buyer_id, buyer_id FROM orders WHERE ${isErased} AND status = 'cancelled'
       UNION SELECT buyer_id, buyer_id FROM line_entries WHERE ${isErased} AND draw_rank IS NOT NULL`,
    );
  }

  override async down(runner: QueryRunner): Promise<void> {
    await new ErasedRanks().down(runner);
    await super.down(runner);
  }
}
