import { Column, Entity, Index, PrimaryColumn } from 'typeorm';
import { exactText, WHOLE_NUMBER } from '../database/columns.js';

export const ORDER_MESSAGE_TYPES = ['order.created', 'order.paid', 'order.expired', 'order.cancelled'] as const;
export const MESSAGE_TYPES = [
  ...ORDER_MESSAGE_TYPES,
  'payment.refund_due',
  'entry.lost',
  'sale.started',
  'sale.announcement',
] as const;

export type MessageType = (typeof MESSAGE_TYPES)[number];

/** Both kinds take their ids from one counter. */
export abstract class Message {
  @PrimaryColumn(WHOLE_NUMBER)
  id!: number;

  @Column(exactText(32))
  type!: MessageType;

  @Column(exactText(64))
  saleId!: string;

  @Column(WHOLE_NUMBER)
  createdAt!: number;

  @Column('mediumtext')
  body!: string;
}

/** For one buyer. Its body is an order's or a payment's record, or JSON. */
@Entity('buyer_messages')
@Index('by_buyer', ['buyerId', 'id'])
export class BuyerMessage extends Message {
  @Column(exactText(512))
  buyerId!: string;
}

/** For all who follow a sale. Its body is JSON. */
@Entity('sale_messages')
@Index('by_sale', ['saleId', 'saleCreatedAt', 'type'])
@Index('once', ['saleId', 'saleCreatedAt', 'retryKey'], { unique: true })
export class SaleMessage extends Message {
  @Column(WHOLE_NUMBER)
  saleCreatedAt!: number;

  @Column({ ...exactText(255), nullable: true })
  retryKey!: string | null;
}
