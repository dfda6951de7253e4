import { ChoiceField, NameField } from '../http/validation/fields.js';
import { MAX_SKU_LENGTH } from '../http/validation/formats.js';
import { PageQuery } from '../http/paging.js';
import { ENTRY_STATES, type EntryRecord } from '../ledger/records/records.js';
import { Wish } from '../orders/order.dto.js';
import { SolutionField } from '../room/room.dto.js';

export class NewEntry extends Wish {
  @SolutionField()
  solution?: string;
}

export class EntriesQuery extends PageQuery {
  @NameField(MAX_SKU_LENGTH, { optional: true })
  sku?: string;

  @ChoiceField(ENTRY_STATES, { optional: true })
  state?: EntryRecord['state'];
}
