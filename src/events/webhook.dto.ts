import { BooleanField, ChoiceField, Field, IntegerField } from '../http/validation/fields.js';
import { isName } from '../http/validation/formats.js';
import { PageQuery } from '../http/paging.js';
import { EVENT_TYPES, type EventType } from '../ledger/records/changes.js';

export const DELIVERY_STATUSES = ['pending', 'delivered', 'failed'] as const;

export type DeliveryStatus = (typeof DELIVERY_STATUSES)[number];

export const DEFAULT_CONCURRENCY = 32;

const MAX_URL_LENGTH = 2000;

function isEndpointUrl(value: unknown): boolean {
  const url = isName(value, MAX_URL_LENGTH) ? URL.parse(value) : null;
  return url !== null && /^https?:$/.test(url.protocol) && url.username === '' && url.password === '';
}

export class NewWebhook {
  @Field(
    `must be an http:// or https:// URL of at most ${MAX_URL_LENGTH} characters, with no user name or password`,
    isEndpointUrl,
    { type: 'string', maxLength: MAX_URL_LENGTH },
    { code: 'url', params: { max: MAX_URL_LENGTH }, example: 'https://shop.example/flashsale-events' },
  )
  url!: string;

  @Field(
    `must be a list of one or more of ${EVENT_TYPES.join(', ')}`,
    (types) => Array.isArray(types) && types.length > 0 && types.every((type) => EVENT_TYPES.includes(type)),
    { type: 'array', minItems: 1, items: { type: 'string', enum: [...EVENT_TYPES] } },
    {
      code: 'event_types',
      optional: true,
      nullable: true,
      description: 'By default, every type but `stock.moved`, `sale.started` and `entry.lost`.',
    },
  )
  types?: EventType[] | null;

  @IntegerField(1, 256, { optional: true, description: `The most requests at once. Default ${DEFAULT_CONCURRENCY}.` })
  concurrency?: number;

  @BooleanField({
    optional: true,
    description: 'If true it gets the events of test sales alone, and otherwise none of them.',
  })
  test?: boolean;
}

export class DeliveriesQuery extends PageQuery {
  @ChoiceField(DELIVERY_STATUSES, { optional: true })
  status?: DeliveryStatus;

  @ChoiceField(['true'], {
    optional: true,
    description: 'Only those whose last try failed, whether or not they will be tried again.',
  })
  failing?: string;
}
