import { TOKEN_FAULTS } from '../auth/token-faults.js';
import { type ProblemCode, PROBLEMS } from '../http/problems/problem.js';
import * as schema from '../http/schemas.js';
import { LIMITS } from '../orders/purchase/purchase.js';

interface ProblemNotes {
  meaning: string;
  fields?: Record<string, schema.Schema>;
}

const FIELD_ERROR = schema.object(
  {
    field: schema.text,
    message: schema.text,
    code: { ...schema.text, description: 'Stable, unlike the message: `required`, `integer_range`, `unknown_group`…' },
    params: { type: 'object', additionalProperties: true, description: 'The values that the message names.' },
  },
  ['params'],
);

const DETAIL_FIELDS = {
  detailCode: {
    ...schema.text,
    description: 'Stable, unlike `detail`, where one `code` has several causes: `no_item`, `sale_has_orders`…',
  },
  detailParams: { type: 'object', additionalProperties: true, description: 'The values that `detail` names.' },
};

const NOTES: Record<ProblemCode, ProblemNotes> = {
  invalid_request: {
    meaning: 'A field, parameter or header is wrong or unknown.',
    fields: { errors: schema.listOf(FIELD_ERROR) },
  },
  unauthorized: {
    meaning: 'The token or signature is missing, forged or expired.',
    fields: {
      reason: {
        ...schema.choice(TOKEN_FAULTS),
        description: "Only for a buyer's token.",
      },
    },
  },
  forbidden: { meaning: 'The admin key lacks the needed role.' },
  banned: { meaning: 'The buyer is banned.' },
  outside_region: { meaning: "`location` is missing, or in none of the sale's regions." },
  not_eligible: {
    meaning: 'No access rule matches the buyer, or their token lacks a claim that `onePer` names.',
    fields: {
      reason: {
        ...schema.choice(['code_used', 'removed']),
        description: "Only for somebody else's personal code, and for a buyer whose entry was removed.",
      },
    },
  },
  pass_required: {
    meaning: "The sale has a waiting room, and `pass` is missing, over, forged, or another buyer's or sale's.",
  },
  invalid_ticket: { meaning: "The ticket is forged, or another buyer's or sale's." },
  challenge_failed: { meaning: '`solution` is missing, wrong, expired or for someone else.' },
  not_found: { meaning: "There is no such thing, or it is another buyer's." },
  already_exists: { meaning: 'The id is taken.' },
  not_started: { meaning: 'The sale has not started.', fields: { startsAt: schema.time } },
  paused: { meaning: 'The sale is paused.' },
  ended: { meaning: 'The sale has ended or closed.' },
  waiting: {
    meaning: "The ticket's turn has not come. Both figures are estimates, and null before the start.",
    fields: { ahead: schema.nullable(schema.integer), waitSeconds: schema.nullable(schema.integer) },
  },
  ticket_lapsed: { meaning: "The ticket's turn has passed, or its pass has ended. Join again." },
  price_changed: { meaning: '`expectedAmount` is not the amount.', fields: { amount: schema.money } },
  limit_reached: {
    meaning: 'The buyer would pass a limit.',
    fields: {
      limit: schema.choice(LIMITS),
      orderIds: { ...schema.listOf(schema.text), description: 'The orders that count against it.' },
    },
  },
  sold_out: {
    meaning: 'No unit is free.',
    fields: { mayReturn: { ...schema.boolean, description: 'True while unpaid orders hold some.' } },
  },
  insufficient_stock: {
    meaning: 'Fewer units are free than were asked for.',
    fields: { available: { ...schema.nullable(schema.integer), description: 'Null if the sale hides its stock.' } },
  },
  invalid_state: { meaning: 'The present state does not allow this change.' },
  in_checkout: {
    meaning: 'The order is bound to another checkout of the store.',
    fields: { reference: { ...schema.text, description: 'To give that one up, send it as `replaces`.' } },
  },
  stale: { meaning: 'The sale has changed since the `ETag` in `If-Match` was given.' },
  too_large: { meaning: 'The body is over 64 KiB on a buyer route, or 5 MiB on another.' },
  idempotency_conflict: { meaning: 'The key or reference was used with a different request.' },
  rate_limited: { meaning: 'Too many requests.' },
  internal: { meaning: 'A fault in the service. Its log has the cause.' },
  unavailable: { meaning: 'The outcome is unknown: send the same request again, with the same key.' },
};

const CART_CODES: ProblemCode[] = [
  'not_found',
  'not_started',
  'ended',
  'limit_reached',
  'sold_out',
  'insufficient_stock',
];
const CART_SKU = { sku: { ...schema.text, description: 'For a cart: the item that is refused.' } };
const WAITING_CODES: ProblemCode[] = ['not_started', 'waiting', 'rate_limited', 'unavailable'];
const RETRY_AFTER = { description: 'Seconds to wait.', schema: schema.integer };

/** `sold_out` has the schema `SoldOutProblem`. */
function schemaName(code: ProblemCode): string {
  return `${code.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase())}Problem`;
}

function oneOf(codes: ProblemCode[]): schema.Schema {
  const pathOf = (code: ProblemCode): string => `#/components/schemas/${schemaName(code)}`;
  if (codes.length === 1) return { $ref: pathOf(codes[0]!) };
  return { oneOf: codes.map((code) => ({ $ref: pathOf(code) })) };
}

/** A schema for each code, and `Problem` for any of them. */
export function problemSchemas(): Record<string, schema.Schema> {
  const codes = Object.keys(PROBLEMS) as ProblemCode[];
  const each = codes.map((code): [string, schema.Schema] => {
    const status = { ...schema.integer, enum: [PROBLEMS[code].status] };
    const common = { type: schema.text, title: schema.text, status, detail: schema.text, code: schema.choice([code]) };
    return [
      schemaName(code),
      {
        ...schema.object(
          { ...common, ...DETAIL_FIELDS, ...NOTES[code].fields, ...(CART_CODES.includes(code) && CART_SKU) },
          [...Object.keys(DETAIL_FIELDS), 'sku', 'reason'],
        ),
        description: NOTES[code].meaning,
      },
    ];
  });
  return { ...Object.fromEntries(each), Problem: oneOf(codes) };
}

/** The responses of an operation that can answer with these codes, by status. */
export function problemResponses(codes: Set<ProblemCode>): Record<string, object> {
  const statuses = new Set([...codes].map((code) => PROBLEMS[code].status));
  const responses = [...statuses].map((status): [number, object] => {
    const own = [...codes].filter((code) => PROBLEMS[code].status === status);
    const response = {
      description: own.map((code) => `\`${code}\`: ${NOTES[code].meaning}`).join('\n\n'),
      ...(own.some((code) => WAITING_CODES.includes(code)) && { headers: { 'Retry-After': RETRY_AFTER } }),
      content: { 'application/problem+json': { schema: oneOf(own) } },
    };
    return [status, response];
  });
  const other = {
    description: 'Any other problem.',
    content: { 'application/problem+json': { schema: { $ref: '#/components/schemas/Problem' } } },
  };
  return { ...Object.fromEntries(responses), default: other };
}
