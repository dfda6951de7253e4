import { IntersectionType } from '@nestjs/swagger';
import {
  BooleanField,
  ChoiceField,
  CurrencyField,
  Field,
  IdField,
  IntegerField,
  ListField,
  NameField,
  SlugField,
  TimeField,
} from '../http/validation/fields.js';
import { isSnowflake, MAX_BUYER_ID_LENGTH } from '../http/validation/formats.js';
import { PageQuery } from '../http/paging.js';
import { SHOWN_REASONS } from '../ledger/payment-view.js';
import { PAYMENT_STATUSES, type PaymentRecord } from '../ledger/records/payment-record.js';
import { MAX_AMOUNT, MAX_PROVIDER_LENGTH, MAX_REFERENCE_LENGTH } from './settlement.js';

export class NewPayment {
  @NameField(MAX_PROVIDER_LENGTH, { example: 'wechat' })
  provider!: string;

  @NameField(MAX_REFERENCE_LENGTH, { description: "The provider's id for this payment." })
  reference!: string;

  @IntegerField(0, MAX_AMOUNT, { description: "What the buyer paid, in the currency's minor unit." })
  amount!: number;

  @IntegerField(-MAX_AMOUNT, MAX_AMOUNT, {
    optional: true,
    description:
      "What the checkout added or took off. `amount - adjustment` must be the order's amount, or its `cartAmount`. Default 0.",
  })
  adjustment?: number;

  @CurrencyField()
  currency!: string;
}

const MAX_ORDER_IDS = 20;
const MAX_UNITS = 10_000;

export class Return {
  @IdField()
  orderId!: string;

  @IntegerField(0, MAX_UNITS, {
    description: "The total of the order's units taken back so far. A lower total is ignored.",
  })
  quantity!: number;

  @IntegerField(0, MAX_UNITS, {
    optional: true,
    description: 'The total of those that were put on sale again. Default: its present total.',
  })
  restocked?: number;
}

export class Refund {
  @IntegerField(0, MAX_AMOUNT, {
    optional: true,
    description:
      "The total refunded so far, and not this refund's own amount. A lower total is ignored. Default: the whole, or with `returns` the present total.",
  })
  refundedAmount?: number;

  @IntegerField(0, MAX_AMOUNT, {
    optional: true,
    description:
      "If the payment's total is another, the call gets `invalid_state`, unless it repeats, with its `Idempotency-Key`, the call that changed it.",
  })
  previousRefundedAmount?: number;

  @ListField(Return, 0, MAX_ORDER_IDS, { optional: true, description: "Takes back some or all of each order's units." })
  returns?: Return[];

  @Field(
    `must be a list of at most ${MAX_ORDER_IDS} order ids`,
    (value) => Array.isArray(value) && value.length <= MAX_ORDER_IDS && value.every(isSnowflake),
    { type: [String], maxItems: MAX_ORDER_IDS },
    {
      optional: true,
      code: 'order_ids',
      params: { max: MAX_ORDER_IDS },
      description: 'The orders that a partial refund takes back. A full refund takes back all.',
    },
  )
  orderIds?: string[];

  @BooleanField({
    optional: true,
    description:
      'Puts the units that `orderIds` and `returns` name, or else all returned units, on sale again, once. Default false.',
  })
  restock?: boolean;
}

export class PaymentTarget {
  @IdField({ optional: true, description: "An order of the payment's sale. Default: its own." })
  orderId?: string;
}

export class PaymentFilters {
  @NameField(MAX_BUYER_ID_LENGTH, { optional: true, description: "The buyer of the payment's order." })
  buyerId?: string;

  @SlugField({ optional: true })
  saleId?: string;

  @ChoiceField(PAYMENT_STATUSES, { optional: true })
  status?: PaymentRecord['status'];

  @NameField(MAX_PROVIDER_LENGTH, { optional: true })
  provider?: string;

  @ChoiceField(SHOWN_REASONS, { optional: true })
  reason?: (typeof SHOWN_REASONS)[number];

  @NameField(MAX_REFERENCE_LENGTH, { optional: true })
  reference?: string;

  @TimeField({ optional: true, description: 'Recorded at or after this time.' })
  from?: string;

  @TimeField({ optional: true, description: 'Recorded before this time.' })
  to?: string;

  @ChoiceField(['true', 'false'], {
    optional: true,
    description: 'If true, `from` and `to` also match a payment whose last refund lies in that time.',
  })
  withRefunds?: string;

  @ChoiceField(['true', 'false'], {
    optional: true,
    description: 'If true, tests alone. Without it and without `saleId`, tests are left out.',
  })
  test?: string;
}

export class PaymentsQuery extends IntersectionType(PageQuery, PaymentFilters) {}
