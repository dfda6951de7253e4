import {
  ChoiceField,
  IntegerField,
  type Metadata,
  MetadataField,
  NameField,
  NumberField,
  ObjectField,
  SlugField,
  TextField,
  TimeField,
} from '../http/fields.js';
import { MAX_BUYER_ID_LENGTH, MAX_SKU_LENGTH } from '../http/formats.js';
import { PageQuery } from '../http/paging.js';
import { ORDER_STATUS_NAMES, type OrderStatus } from '../ledger/records/order-status.js';

export class BuyerLocation {
  @NumberField(-90, 90)
  lat!: number;

  @NumberField(-180, 180)
  lng!: number;
}

export class Wish {
  @NameField(MAX_SKU_LENGTH, { example: 'PHONE-1' })
  sku!: string;

  @IntegerField(1, 10_000, { optional: true, description: 'Default 1.' })
  quantity?: number;

  @ObjectField(BuyerLocation, { optional: true, description: 'Needed in a sale with regions. It is not stored.' })
  location?: BuyerLocation;
}

export class NewOrder extends Wish {
  @MetadataField()
  metadata?: Metadata;
}

export class NewShopOrder extends NewOrder {
  @NameField(MAX_BUYER_ID_LENGTH)
  buyerId!: string;
}

export class OrderEdit {
  @TimeField({ optional: true, description: 'The new deadline, in the future.' })
  expiresAt?: string;

  @MetadataField()
  metadata?: Metadata;
}

export class Cancellation {
  @TextField(500, {
    optional: true,
    description: 'The buyer sees it, as `cancelReason`.',
    example: 'The price was wrong.',
  })
  reason?: string;
}

export class BuyerOrdersQuery extends PageQuery {
  @SlugField({ optional: true })
  saleId?: string;

  @ChoiceField(ORDER_STATUS_NAMES, { optional: true })
  status?: OrderStatus;
}

export class OrdersQuery extends BuyerOrdersQuery {
  @NameField(MAX_BUYER_ID_LENGTH, { optional: true })
  buyerId?: string;

  @NameField(MAX_SKU_LENGTH, { optional: true })
  sku?: string;

  @TimeField({ optional: true, description: 'Made at or after this time.' })
  from?: string;

  @TimeField({ optional: true, description: 'Made before this time.' })
  to?: string;
}
