// What payment-record.ts works out from a record, as SQL on a row of `payments`.

export const DISPUTE_STATUS_SQL = "JSON_UNQUOTE(JSON_EXTRACT(payments.dispute, '$.status'))";

const DISPUTED_SQL = `IF(${DISPUTE_STATUS_SQL} <> 'won', CAST(JSON_EXTRACT(payments.dispute, '$.amount') AS SIGNED), 0)`;
const REFUNDED_SQL = "IF(payments.status = 'refunded', payments.amount, IFNULL(payments.refunded_part, 0))";

/** What the shop has kept, after refunds and disputes. */
export const KEPT_SQL = `(payments.amount - ${REFUNDED_SQL} - ${DISPUTED_SQL})`;

/** For each status that a payment shows. */
export const HAS_STATUS_SQL = {
  applied: "payments.status = 'applied'",
  refund_due: `(payments.status = 'refund_due' AND ${KEPT_SQL} > 0)`,
  refunded: `(payments.status = 'refunded' OR (payments.status = 'refund_due' AND ${KEPT_SQL} <= 0))`,
};
