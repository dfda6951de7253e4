import type { Invitation } from '../client/resources.js';
import type { Sql } from '../database/session.js';

const USER_OF_CODE = `SELECT p.buyer_id FROM people p FORCE INDEX (by_invitation)
  WHERE p.invitation_id = i.id AND p.sale_id = i.sale_id LIMIT 1`;
const HAS_COME = `EXISTS (SELECT 1 FROM orders o FORCE INDEX (by_buyer) WHERE o.buyer_id = i.buyer_id AND o.sale_id = i.sale_id)
  OR EXISTS (SELECT 1 FROM line_entries e WHERE e.sale_id = i.sale_id AND e.buyer_id = i.buyer_id)`;

type Row = Invitation & { hasCome: unknown };

/** Oldest first. */
export async function selectInvitations(
  sql: Sql,
  saleId: string,
  afterId: bigint,
  limit: number,
): Promise<Invitation[]> {
  const rows = await sql.query<Row>(
    `SELECT i.id, i.code, i.buyer_id AS buyerId, (${USER_OF_CODE}) AS usedBy,
       i.buyer_id IS NOT NULL AND (${HAS_COME}) AS hasCome
     FROM invitations i FORCE INDEX (by_sale) WHERE i.sale_id = ? AND i.id > ? ORDER BY i.id LIMIT ${limit}`,
    [saleId, afterId],
  );
  return rows.map(({ id, code, buyerId, usedBy, hasCome }) => ({
    id: String(id),
    code,
    buyerId,
    usedBy: Number(hasCome) === 1 ? buyerId : usedBy,
  }));
}

export async function* invitationPages(sql: Sql, saleId: string): AsyncGenerator<Invitation[]> {
  for (let afterId = 0n; ;) {
    const page = await selectInvitations(sql, saleId, afterId, 2000);
    if (page.length === 0) return;
    yield page;
    afterId = BigInt(page.at(-1)!.id);
  }
}
