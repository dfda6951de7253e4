import { ApiPropertyOptional } from '@nestjs/swagger';
import { ValidateIf } from 'class-validator';
import {
  BooleanField,
  ChoiceField,
  CurrencyField,
  Field,
  IgnoredField,
  IntegerField,
  ListField,
  type Metadata,
  MetadataField,
  NameField,
  ObjectField,
  SlugField,
  TextField,
  TimeField,
} from '../http/validation/fields.js';
import { isName, isSlug, MAX_SKU_LENGTH } from '../http/validation/formats.js';
import { PageQuery } from '../http/paging.js';
import { CHALLENGES, LINE_MODES, type SaleRecord, VISIBILITIES } from '../ledger/records/records.js';
import { MAX_CLAIM_LENGTH, MAX_GROUP_ID_LENGTH, NewAccessRule, NewGroup, RoomEdit } from './sale-rules.dto.js';
import { SALE_STATUSES, type SaleStatus } from './sale-status.js';

export const MAX_ITEMS = 1000;
export const MAX_PRICE = 1e11;
export const MAX_STOCK = 1e9;
export const MAX_TITLE_LENGTH = 200;
const MAX_REGIONS = 1000;
const MAX_ACCESS_RULES = 20;
const MAX_ONE_PER = 5;
const MAX_GROUPS = 1000;
const MAX_LINE_PER_SECOND = 100_000;
const WEEK_SECONDS = 604_800;

class ItemOptions {
  @TextField(MAX_TITLE_LENGTH, { optional: true, description: 'Defaults to the SKU.' })
  title?: string;

  @IntegerField(1, MAX_STOCK, { optional: true, nullable: true, description: "A further cap, within the sale's." })
  limitPerBuyer?: number | null;

  @BooleanField({ optional: true, description: 'If false, buyers neither see nor buy the item. Its orders go on.' })
  active?: boolean;

  @MetadataField()
  metadata?: Metadata;

  @NameField(MAX_GROUP_ID_LENGTH, {
    optional: true,
    nullable: true,
    description: "The id of one of the sale's groups.",
  })
  group?: string | null;

  @NameField(MAX_SKU_LENGTH, {
    optional: true,
    nullable: true,
    description: 'The item whose units this one sells too.',
  })
  stockOf?: string | null;

  @TimeField({ optional: true, nullable: true, description: "The start of its time slot, within the sale's time." })
  startsAt?: string | null;

  @TimeField({ optional: true, nullable: true, description: 'The end of its time slot.' })
  endsAt?: string | null;

  @IgnoredField()
  status?: unknown;

  @IgnoredField()
  available?: unknown;

  @IgnoredField()
  availability?: unknown;
}

export class NewItem extends ItemOptions {
  @NameField(MAX_SKU_LENGTH, { example: 'PHONE-1' })
  sku!: string;

  @IntegerField(0, MAX_PRICE, { description: "In the currency's minor unit." })
  price!: number;

  @ApiPropertyOptional({ type: 'integer', description: 'Needed unless the item has `stockOf`.' })
  @ValidateIf(({ stock, stockOf }: NewItem) => stock !== undefined || !stockOf)
  @IntegerField(0, MAX_STOCK)
  stock?: number;
}

export class ItemEdit extends ItemOptions {
  @NameField(MAX_SKU_LENGTH, { optional: true, description: 'If given, the SKU of the path.' })
  sku?: string;

  @IntegerField(0, MAX_PRICE, { optional: true, description: 'Needed for a new item. Orders keep their price.' })
  price?: number;

  @IntegerField(0, MAX_STOCK, {
    optional: true,
    description: 'Needed for a new item. After its first order, only a stock adjustment changes it.',
  })
  stock?: number;
}

class SlotEdit {
  @NameField(MAX_SKU_LENGTH)
  sku!: string;

  @TimeField({ optional: true, nullable: true })
  startsAt?: string | null;

  @TimeField({ optional: true, nullable: true })
  endsAt?: string | null;
}

class SaleOptions {
  @IntegerField(1, WEEK_SECONDS, {
    optional: true,
    description: 'How long an unpaid order holds its units. Default 900.',
  })
  paymentWindowSeconds?: number;

  @IntegerField(0, 3600, {
    optional: true,
    nullable: true,
    description:
      'An unpaid order expires this long after its `expiresAt`, so that a payment made in time can still arrive. ' +
      'Default, and with null: a tenth of the payment window, and at most 30.',
  })
  paymentGraceSeconds?: number | null;

  @IntegerField(0, WEEK_SECONDS, {
    optional: true,
    description: 'How long an ended sale with no unpaid order stays open to late payments. Default 3600.',
  })
  latePaymentSeconds?: number;

  @IntegerField(1, MAX_STOCK, {
    optional: true,
    nullable: true,
    description: "Units in a buyer's unpaid and paid orders. Default 1, null for no cap.",
  })
  limitPerBuyer?: number | null;

  @IntegerField(1, MAX_STOCK, {
    optional: true,
    nullable: true,
    description: 'A buyer with this many expired or self-cancelled orders can buy no more.',
  })
  maxLapsedOrders?: number | null;

  @ChoiceField(VISIBILITIES, { optional: true })
  visibility?: SaleRecord['visibility'];

  @BooleanField({ optional: true, description: 'If false, buyers get null for `stock` and `available`.' })
  showStock?: boolean;

  @ChoiceField(LINE_MODES, { optional: true })
  line?: SaleRecord['line'];

  @IntegerField(1, MAX_LINE_PER_SECOND, {
    optional: true,
    nullable: true,
    description: 'The most orders that the line makes in any second.',
  })
  linePerSecond?: number | null;

  @ListField(NewAccessRule, 0, MAX_ACCESS_RULES, {
    optional: true,
    description: 'Who may buy, and from when. Empty lets everyone buy.',
  })
  access?: NewAccessRule[];

  @Field(
    `must be a list of at most ${MAX_ONE_PER} different claim names, each a text of 1 to ${MAX_CLAIM_LENGTH} characters`,
    (names) =>
      Array.isArray(names) &&
      names.length <= MAX_ONE_PER &&
      names.every((name, at) => isName(name, MAX_CLAIM_LENGTH) && names.indexOf(name) === at),
    { type: [String], maxItems: MAX_ONE_PER },
    {
      code: 'claim_names',
      params: { max: MAX_ONE_PER },
      optional: true,
      description:
        "Claims of the buyer's token, such as `phone`. Each value belongs to the first buyer who gets an order or an entry with it. " +
        'Fixed from the first order or entry.',
    },
  )
  onePer?: string[];

  @ListField(NewGroup, 0, MAX_GROUPS, { optional: true })
  groups?: NewGroup[];

  @BooleanField({ optional: true, description: 'Lets a buyer buy several items as one cart. Default false.' })
  carts?: boolean;

  @ObjectField(RoomEdit, { optional: true, nullable: true, description: 'A waiting room. An edit merges its fields.' })
  room?: RoomEdit | null;

  @ChoiceField(CHALLENGES, { optional: true, description: 'Asked for once, with a ticket or else an entry.' })
  challenge?: SaleRecord['challenge'];

  @Field(
    `must be a list of at most ${MAX_REGIONS} region ids`,
    (ids) => Array.isArray(ids) && ids.length <= MAX_REGIONS && ids.every(isSlug),
    { type: [String], maxItems: MAX_REGIONS },
    {
      code: 'region_list',
      params: { max: MAX_REGIONS },
      optional: true,
      nullable: true,
      description: 'If any are given, a buyer must be in one of these regions.',
    },
  )
  regionIds?: string[] | null;

  @MetadataField()
  metadata?: Metadata;

  @IgnoredField()
  status?: unknown;

  @IgnoredField()
  endedAt?: unknown;
}

export class NewSale extends SaleOptions {
  @SlugField({ optional: true, description: 'Generated if left out. Give one to make a retry safe.' })
  id?: string;

  @TextField(MAX_TITLE_LENGTH)
  title!: string;

  @CurrencyField()
  currency!: string;

  @TimeField()
  startsAt!: string;

  @TimeField()
  endsAt!: string;

  @ListField(NewItem, 1, MAX_ITEMS)
  items!: NewItem[];

  @BooleanField({ optional: true, description: 'Makes it a rehearsal, for good. Default false.' })
  test?: boolean;
}

export class SaleEdit extends SaleOptions {
  @TextField(MAX_TITLE_LENGTH, { optional: true })
  title?: string;

  @TimeField({ optional: true, description: 'Can change only before the start.' })
  startsAt?: string;

  @TimeField({ optional: true, description: 'Can change only before the end.' })
  endsAt?: string;

  @ListField(SlotEdit, 0, MAX_ITEMS, {
    optional: true,
    description: "Items' time slots that move in the same step, as when a sale is postponed.",
  })
  slots?: SlotEdit[];

  @BooleanField({ optional: true, description: 'Cannot change. It is taken so that a reply can be sent back.' })
  test?: boolean;
}

export class NewStockAdjustment {
  @NameField(MAX_SKU_LENGTH)
  sku!: string;

  @Field(
    `must be an integer from -${MAX_STOCK} to ${MAX_STOCK}, and not 0`,
    (delta) => Number.isInteger(delta) && delta !== 0 && Math.abs(delta as number) <= MAX_STOCK,
    { type: 'integer', minimum: -MAX_STOCK, maximum: MAX_STOCK },
    { code: 'not_zero', params: { max: MAX_STOCK } },
  )
  delta!: number;

  @TextField(500)
  reason!: string;
}

export class SalesQuery extends PageQuery {
  @ChoiceField(SALE_STATUSES, { optional: true })
  status?: SaleStatus;

  @ChoiceField(['true', 'false'], { optional: true, description: 'If true, tests alone. Otherwise they are left out.' })
  test?: string;
}
