import { ADMIN_ROLES } from '../../http/caller.js';
import * as schema from '../../http/schemas.js';
import type { Activity } from './activity.entity.js';

/** What a caller did, before the log has numbered it. */
export type Action = Omit<Activity, 'id' | 'createdAt' | 'count'>;

export type ActivityEntry = Omit<Activity, 'createdAt'> & { createdAt: string };

export const ACTIVITY_ENTRY_SCHEMA = schema.named(
  'ActivityEntry',
  schema.object({
    id: schema.text,
    createdAt: schema.time,
    keyId: { ...schema.nullable(schema.text), description: 'Null for `ADMIN_TOKEN`.' },
    name: { ...schema.text, description: "The key's name." },
    role: schema.choice(ADMIN_ROLES),
    action: { ...schema.text, description: 'The operation id, such as `pauseSale`.' },
    method: schema.text,
    path: schema.text,
    status: { ...schema.integer, description: 'Of the reply. After a 503 the change may or may not have been made.' },
    saleId: schema.nullable(schema.text),
    resourceId: { ...schema.nullable(schema.text), description: 'The `id` in the reply.' },
    requestId: { ...schema.nullable(schema.text), description: 'Its `X-Request-Id`. Of a shared entry, the first.' },
    count: { ...schema.integer, description: "1, but a key's purchases in one sale share an entry for a minute." },
    details: {
      type: 'object',
      additionalProperties: true,
      description:
        "The request's fields, cut short. Of a URL only the origin is kept, and of metadata the names. A refund adds its payment's order and amounts, and a refund due its `reason`.",
    },
  }),
);
