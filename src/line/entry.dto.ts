import { ChoiceField, Field, NameField } from '../http/validation/fields.js';
import { MAX_SKU_LENGTH } from '../http/validation/formats.js';
import { PageQuery } from '../http/paging.js';
import { ENTRY_STATES, type EntryRecord } from '../ledger/records/records.js';
import { Wish } from '../orders/order.dto.js';
import { SolutionField } from '../room/room.dto.js';
import { SALT } from './draw-rank.js';

export class NewEntry extends Wish {
  @SolutionField()
  solution?: string;

  @Field(
    'must be 32 hex digits',
    (salt) => typeof salt === 'string' && SALT.test(salt),
    { type: 'string', pattern: SALT.source },
    {
      optional: true,
      code: 'salt',
      description:
        "A random secret of the buyer's that goes into their rank. Default: a new one. Their first in a sale stays.",
    },
  )
  salt?: string;
}

export class EntriesQuery extends PageQuery {
  @NameField(MAX_SKU_LENGTH, { optional: true })
  sku?: string;

  @ChoiceField(ENTRY_STATES, { optional: true })
  state?: EntryRecord['state'];
}
