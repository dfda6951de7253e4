import type { Sql } from '../database/session.js';
import * as schema from '../http/schemas.js';
import { LOSS_REASONS } from '../ledger/records/records.js';
import { PAYMENT_SCHEMA, paymentView } from '../ledger/payment-view.js';
import { PAYMENT } from '../ledger/records/payment-record.js';
import { ORDER } from '../ledger/records/records.js';
import { selectEncoded } from '../ledger/records/stored-records.js';
import { ORDER_SCHEMA, orderView } from '../ledger/views.js';
import { isoTime } from '../runtime/iso-time.js';
import { type Message, MESSAGE_TYPES, type MessageType } from './message.entity.js';

const MESSAGE_COLUMNS = 'm.id, m.type, m.sale_id AS saleId, m.created_at AS createdAt, m.body';

export interface MessageView {
  id: string;
  type: MessageType;
  saleId: string;
  createdAt: string;
  data: object;
}

export const MESSAGE_SCHEMA = schema.named(
  'InboxMessage',
  schema.object({
    id: schema.text,
    type: schema.choice(MESSAGE_TYPES),
    saleId: schema.text,
    createdAt: schema.time,
    data: {
      description:
        'The order as it was then, the payment (in the list, as it is now), the entry that was lost, the sale that started, or the announcement.',
      anyOf: [
        ORDER_SCHEMA,
        PAYMENT_SCHEMA,
        schema.object({ sku: schema.text, reason: schema.choice(LOSS_REASONS) }),
        schema.object({ title: schema.text, startsAt: schema.time }),
        schema.object({ text: schema.text }),
      ],
    },
  }),
);

export function messageView(message: Message): MessageView {
  const { id, type, saleId, createdAt } = message;
  return { id: String(id), type, saleId, createdAt: isoTime(createdAt), data: dataOf(message) };
}

function dataOf({ type, saleId, body }: Message): object {
  if (type === 'payment.refund_due') return paymentView(saleId, PAYMENT.decode(body));
  return type.startsWith('order.') ? orderView(saleId, ORDER.decode(body)) : (JSON.parse(body) as object);
}

/** A buyer has no other way to learn that money which could not be used has been refunded or applied since. */
export async function withPresentPayments(sql: Sql, messages: Message[]): Promise<Message[]> {
  const isOfPayment = ({ type }: Message): boolean => type === 'payment.refund_due';
  const ids = messages.filter(isOfPayment).map(({ body }) => BigInt(PAYMENT.keyOf(body)));
  if (ids.length === 0) return messages;
  const rows = await selectEncoded(sql, PAYMENT, 'id IN (?)', [ids]);
  const present = new Map(rows.map(({ record }) => [PAYMENT.keyOf(record), record]));
  for (const message of messages.filter(isOfPayment))
    message.body = present.get(PAYMENT.keyOf(message.body)) ?? message.body;
  return messages;
}

export async function lastMessageId(sql: Sql): Promise<number> {
  const [row] = await sql.query<{ last_id: string }>('SELECT last_id FROM inbox_counter');
  return Number(row?.last_id);
}

/** A buyer's own messages merged with those of the sales that they follow, as of one instant. */
export async function readInbox(
  sql: Sql,
  buyerId: string,
  range: { afterId: number } | { beforeId: bigint | undefined },
  limit: number,
): Promise<Message[]> {
  const [bound, direction] =
    'afterId' in range
      ? [`m.id > ${range.afterId}`, 'ASC']
      : [range.beforeId === undefined ? 'TRUE' : `m.id < ${range.beforeId}`, 'DESC'];
  const page = `ORDER BY id ${direction} LIMIT ${limit}`;
  const rows = await sql.query<Omit<Message, 'id' | 'createdAt'> & { id: string; createdAt: string }>(
    `(SELECT ${MESSAGE_COLUMNS} FROM buyer_messages m FORCE INDEX (by_buyer) WHERE buyer_id = ? AND ${bound} ${page})
     UNION ALL
     (SELECT STRAIGHT_JOIN ${MESSAGE_COLUMNS} FROM follows f
      JOIN sales s ON s.sale_id = f.sale_id AND s.created_at = f.sale_created_at
      JOIN sale_messages m ON m.sale_id = f.sale_id AND m.sale_created_at = f.sale_created_at
      WHERE f.buyer_id = ? AND (f.awaits_start OR m.type <> 'sale.started') AND ${bound} ${page})
     ${page}`,
    [buyerId, buyerId],
  );
  return rows.map((row) => ({ ...row, id: Number(row.id), createdAt: Number(row.createdAt) }));
}
