import type { AdminRole } from '../../http/caller.js';
import { ChoiceField, IdField, NameField, SlugField } from '../../http/validation/fields.js';
import { PageQuery } from '../../http/paging.js';

export const KEY_ROLES = ['monitor', 'viewer', 'shop', 'operator'] as const satisfies AdminRole[];

export type KeyRole = (typeof KEY_ROLES)[number];

export class NewKey {
  @NameField(100, { description: 'Who or what uses the key, as the activity log will name it.' })
  name!: string;

  @ChoiceField(KEY_ROLES, {
    description:
      'A `monitor` reads `/metrics` and nothing else. A `viewer` reads all but keys, webhooks and access codes. A `shop` also buys, and changes, pays and refunds orders. An `operator` does all but keys and webhooks.',
  })
  role!: KeyRole;
}

export class ActivityQuery extends PageQuery {
  @SlugField({ optional: true })
  saleId?: string;

  @IdField({ optional: true })
  keyId?: string;

  @NameField(100, { optional: true, description: 'An operation id, such as `pauseSale`.' })
  action?: string;

  @NameField(128, { optional: true, description: "The `id` in the reply, such as a refunded payment's." })
  resourceId?: string;

  @NameField(128, { optional: true, description: 'The `X-Request-Id` of a reply.' })
  requestId?: string;
}
