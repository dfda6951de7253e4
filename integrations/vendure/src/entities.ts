import { type DeepPartial, EntityId, type ID, VendureEntity } from '@vendure/core';
import { Column, Entity, Index, Unique } from 'typeorm';

// Holds times and amounts exactly, and is read as a number on every database, which `bigint` is not.
const WHOLE_NUMBER = 'double precision';

/** What one sale has taken of one SKU. */
@Entity('flashsale_stock')
export class SaleStock extends VendureEntity {
  constructor(input?: DeepPartial<SaleStock>) {
    super(input);
  }

  /** A digest of the next two, which MySQL would compare without regard to case. */
  @Column({ type: 'varchar', length: 64, unique: true }) key!: string;
  @Column('varchar') saleId!: string;
  @Column('varchar') sku!: string;
  @Index() @EntityId({ nullable: true }) variantId!: ID | null;

  /** The sum of the `stock.moved` events up to `lastEventId`. */
  @Column('int') moved!: number;
  @Column(WHOLE_NUMBER) lastEventId!: number;
  /** Those of the moved units that order lines have taken over. The others are `held` or `missing`. */
  @Column('int') taken!: number;
  /** By the id of a stock location: the units that are part of its `stockAllocated`. */
  @Column('simple-json') held!: Record<string, number>;
  @Index() @Column('int') missing!: number;
  /** When to see to the missing units next. */
  @Column(WHOLE_NUMBER) checkAtMs!: number;
}

/**
 * `in_cart` until Vendure has the money, and then `charged` until flashsale has `accepted` or `refused` it.
 * A line that is `dropped` has left the cart, or was free and has been cancelled in flashsale.
 */
export type WonState = 'in_cart' | 'charged' | 'accepted' | 'refused' | 'dropped';

/** One of flashsale's orders, as a line of a Vendure order. */
@Entity('flashsale_line')
@Unique(['orderId', 'flashsaleOrderId'])
@Index(['stockKey', 'state'])
export class WonLine extends VendureEntity {
  constructor(input?: DeepPartial<WonLine>) {
    super(input);
  }

  @EntityId() orderId!: ID;
  @Index() @Column({ type: 'varchar', length: 20 }) flashsaleOrderId!: string;
  /** The lines of one of flashsale's carts share it, and are paid together. */
  @Column({ type: 'varchar', length: 20 }) checkoutId!: string;
  @Column({ type: 'varchar', length: 64 }) stockKey!: string;
  @EntityId() variantId!: ID;
  @Column({ type: 'varchar', length: 16 }) state!: WonState;
  @Column(WHOLE_NUMBER) addedAtMs!: number;

  @Column({ type: 'varchar', length: 3 }) currency!: string;
  /** In the currency's minor unit, as flashsale counts. */
  @Column(WHOLE_NUMBER) unitPrice!: number;
  /** What Vendure charged for a unit, with tax and promotions, as Vendure counts. */
  @Column(WHOLE_NUMBER) chargedPrice!: number;
  /** Its whole checkout costs nothing, so flashsale has no payment for it. */
  @Column({ type: Boolean }) isFree!: boolean;

  @Column('int') quantity!: number;
  @Column('int') cancelled!: number;
  @Column({ type: Boolean }) isAllocated!: boolean;
}

/** A Vendure order that must be brought in line with flashsale. It is written in the transaction that gives the cause. */
@Entity('flashsale_task')
export class Task extends VendureEntity {
  constructor(input?: DeepPartial<Task>) {
    super(input);
  }

  @EntityId() orderId!: ID;
  /** A checkout that the buyer was refused, and that must therefore leave the cart. */
  @Column({ type: 'varchar', length: 20, nullable: true }) refusedCheckoutId!: string | null;
  @Index() @Column(WHOLE_NUMBER) dueAtMs!: number;
}

/** How far flashsale's events have been read. It has one row. */
@Entity('flashsale_cursor')
export class FeedCursor extends VendureEntity {
  constructor(input?: DeepPartial<FeedCursor>) {
    super(input);
  }

  @Column({ type: 'varchar', length: 16, unique: true }) name!: string;
  @Column(WHOLE_NUMBER) eventId!: number;
}
