// All that the widget knows at one instant, as plain data.
import type {
  Access,
  Entry,
  InboxMessage,
  Item,
  Order,
  Pass,
  Payment,
  Problem,
  RoomProgress,
  Sale,
  Ticket,
} from '../../../src/client/index.js';
import type { Words } from '../words.js';

export interface Line {
  sku: string;
  quantity: number;
}

/** The service's refusal, or what kept the widget from getting an answer. */
export type Cause = Problem | { code: 'no_answer' | 'no_location' | 'insecure_page' | 'no_solver'; sku?: undefined };

/** An action that did not succeed. */
export interface Failure {
  cause: Cause;
  lines: Line[];
  atMs: number;
  /** How many of the buyer's orders were past their payment then. */
  settledOrders: number;
}

/** What one buyer's tabs share about one sale, and keep over a reload. */
export interface Kept {
  code?: string;
  cart?: Line[];
  choices?: Choices;
  ticket?: Ticket;
  /** The code that the ticket was taken with. */
  ticketCode?: string;
  pass?: Pass;
  /** The room has let them in, or called them in vain. They join again only if they ask to. */
  hadTurn?: boolean;
  follows?: boolean;
  /** Of the items that they asked for, since a sale that has been hidden gives none. */
  titles?: [sku: string, title: string][];
  /** Changes with each order or entry, so that other tabs read theirs again. */
  actedAtMs?: number;
  /** Cancelled orders that count against `maxLapsedOrders`. An order does not say who cancelled it. */
  lapsedIds?: string[];
  /** The keys of what they have closed in the dock. */
  closed?: string[];
  /** When this browser first saw them in the sale, and the keys of the steps that it has reported since. */
  sinceMs?: number;
  reported?: string[];
}

/** The size and the quantity that are chosen on each card. */
export type Choices = Record<string, Partial<Line> | undefined>;

export type Announcement = Extract<InboxMessage, { type: 'sale.announcement' }>;

export interface Buyer {
  kept: Kept;
  /** Whether the orders and the entry have been read. */
  isKnown: boolean;
  /** Newest first. */
  orders: Order[];
  entry?: Entry;
  /** The entry still waited after all free units had gone. */
  isPassedOver: boolean;
  /** Those that could not be used when they came, as they are now. */
  payments: Payment[];
  cancelledByShop: string[];
  announcements: Announcement[];
  /** As it stands in the field. */
  code: string;
  /** The service's answer for that code, once there is one. */
  access?: Access;
  hasGuessedTooOften: boolean;
  room: { isWaiting: boolean; progress?: RoomProgress; cause?: Cause };
  /** The id of the button whose action is under way, and of the one whose question is open. */
  busyWith?: string;
  askingFor?: string;
  /** The order that was last handed to the page. */
  checkout?: { id: string; atMs: number };
  failure?: Failure;
}

export interface Facts {
  /** All times are on the service's clock. */
  nowMs: number;
  /** When the sale was first read, and when it was last asked for. */
  openedAtMs: number;
  readAtMs: number;
  sale?: Sale;
  trouble?: Problem['code'];
  isSignedOut: boolean;
  choices: Choices;
  buyer?: Buyer;
}

export type Scene = Facts & Words;

/** While the sale can be seen. */
export type SaleScene = Scene & { sale: Sale };

type Moment = Pick<Facts, 'nowMs' | 'sale'>;

export function hasPassed({ nowMs }: Moment, time: string): boolean {
  return nowMs >= Date.parse(time);
}

/** Starts and ends are read from the clock, so they show on time whenever the next poll comes. */
export function statusOf(moment: Moment, item?: Item): 'scheduled' | 'live' | 'paused' | 'ended' {
  const { sale } = moment;
  if (!sale || sale.status === 'ended' || sale.status === 'closed') return 'ended';
  if (hasPassed(moment, item?.endsAt ?? sale.endsAt)) return 'ended';
  if (sale.status === 'paused') return 'paused';
  return hasPassed(moment, item?.startsAt ?? sale.startsAt) ? 'live' : 'scheduled';
}

export function isBeforeDraw(moment: Moment): boolean {
  return moment.sale?.line === 'draw' && statusOf(moment) !== 'ended' && !hasPassed(moment, moment.sale.startsAt);
}

export function itemOf({ sale }: Moment, sku: string | undefined): Item | undefined {
  return sale?.items.find((item) => item.sku === sku);
}

/** While it lasts. */
export function passOf(moment: Moment, { pass }: Kept): Pass | undefined {
  return pass && !hasPassed(moment, pass.expiresAt) ? pass : undefined;
}

export function waitingEntryOf({ buyer }: Facts): Entry | undefined {
  return buyer?.entry?.state === 'waiting' ? buyer.entry : undefined;
}

export function isUnpaid({ status }: Order): boolean {
  return status === 'pending_payment';
}

export function hasUnpaid(orders: Order[], sku: string): boolean {
  return orders.some((order) => order.sku === sku && isUnpaid(order));
}

export function countSettled(orders: Order[]): number {
  return orders.filter((order) => !isUnpaid(order)).length;
}

export function takesCode({ access }: Sale): boolean {
  return access.some(({ kind }) => kind === 'code' || kind === 'invited');
}
