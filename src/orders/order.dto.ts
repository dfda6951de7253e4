import {
  ChoiceField,
  IdField,
  IntegerField,
  ListField,
  type Metadata,
  MetadataField,
  NameField,
  NumberField,
  ObjectField,
  SlugField,
  TextField,
  TimeField,
} from '../http/validation/fields.js';
import { MAX_BUYER_ID_LENGTH, MAX_SKU_LENGTH } from '../http/validation/formats.js';
import { PageQuery } from '../http/paging.js';
import { ORDER_STATUS_NAMES, type OrderStatus } from '../ledger/records/order-status.js';
import { type Claims, ClaimsField } from '../people/claims.dto.js';
import { CodeField, PassField } from '../room/room.dto.js';

const MAX_CART_ITEMS = 20;
const MAX_AMOUNT = 9e15;

export class BuyerLocation {
  @NumberField(-90, 90)
  lat!: number;

  @NumberField(-180, 180)
  lng!: number;
}

export class CartItem {
  @NameField(MAX_SKU_LENGTH, { example: 'PHONE-1' })
  sku!: string;

  @IntegerField(1, 10_000, { optional: true, description: 'Default 1.' })
  quantity?: number;
}

const LocationField = (): PropertyDecorator =>
  ObjectField(BuyerLocation, { optional: true, description: 'Needed in a sale with regions. It is not stored.' });

const ExpectedAmountField = (): PropertyDecorator =>
  IntegerField(0, MAX_AMOUNT, {
    optional: true,
    description: 'What the buyer was shown. Any other amount is refused.',
  });

export class Wish extends CartItem {
  @LocationField()
  location?: BuyerLocation;

  @CodeField()
  code?: string;

  @PassField()
  pass?: string;
}

export class NewOrder extends Wish {
  @MetadataField()
  metadata?: Metadata;

  @ExpectedAmountField()
  expectedAmount?: number;
}

export class NewCart {
  @ListField(CartItem, 1, MAX_CART_ITEMS, { description: 'With distinct SKUs.' })
  items!: CartItem[];

  @LocationField()
  location?: BuyerLocation;

  @CodeField()
  code?: string;

  @PassField()
  pass?: string;

  @MetadataField()
  metadata?: Metadata;

  @ExpectedAmountField()
  expectedAmount?: number;
}

export class NewShopOrder extends NewOrder {
  @NameField(MAX_BUYER_ID_LENGTH)
  buyerId!: string;

  @ClaimsField()
  claims?: Claims;
}

export class NewShopCart extends NewCart {
  @NameField(MAX_BUYER_ID_LENGTH)
  buyerId!: string;

  @ClaimsField()
  claims?: Claims;
}

export class OrderEdit {
  @TimeField({ optional: true, description: 'The new deadline, in the future.' })
  expiresAt?: string;

  @IntegerField(-MAX_AMOUNT, MAX_AMOUNT, {
    optional: true,
    description: 'The shipping or coupon that the checkout is about to add to this order or its cart.',
  })
  checkoutAdjustment?: number;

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

  @ChoiceField(['true', 'false'], {
    optional: true,
    description: 'If true, tests alone. Without it and without a sale or cart, tests are left out.',
  })
  test?: string;
}

export class OrdersQuery extends BuyerOrdersQuery {
  @NameField(MAX_BUYER_ID_LENGTH, { optional: true })
  buyerId?: string;

  @NameField(MAX_SKU_LENGTH, { optional: true })
  sku?: string;

  @IdField({ optional: true })
  cartId?: string;

  @TimeField({ optional: true, description: 'Made at or after this time.' })
  from?: string;

  @TimeField({ optional: true, description: 'Made before this time.' })
  to?: string;
}
