// What the widget says and offers, as plain data.
import type { Cart, Order } from '../../../src/client/index.js';
import type { Line } from './facts.js';

export type Action =
  | { kind: 'buy'; lines: Line[]; amount: number }
  | { kind: 'enter'; line: Line }
  | { kind: 'leave' }
  | { kind: 'join' }
  | { kind: 'cancel'; orderId: string }
  | { kind: 'checkout'; detail: Order | Cart }
  | { kind: 'follow'; follows: boolean }
  /** A quantity of 0 takes the item out of the cart. */
  | { kind: 'put'; lines: Line[] }
  | { kind: 'choose'; card: string; choice: Partial<Line> }
  /** Closes what has this key, or else the open question and the notice. */
  | { kind: 'close'; key?: string }
  | { kind: 'point'; at: 'code' | 'sizes' };

export interface Button {
  id: string;
  label: string;
  /** With none it is greyed, but keeps the focus, and its label says why. */
  action?: Action;
  /** Asked before the action is taken. */
  question?: { text: string; yes: string; no: string };
  isPlain?: boolean;
  isBusy?: boolean;
}

export interface Figure {
  label: string;
  value: string;
  isTimer?: boolean;
}

export interface Header {
  badges: string[];
  title: string;
  limit?: string;
  follow?: Button;
  countdown?: Figure;
}

export interface AccessBox {
  rules: Figure[];
  code?: { value: string; isDisabled: boolean; verdict: string; tone?: 'good' | 'bad' };
}

export interface Stepper {
  quantity: number;
  max: number;
  /** With none it is greyed. */
  actionFor?: (quantity: number) => Action;
}

export interface Card {
  key: string;
  title: string;
  image?: string;
  hints: string[];
  price: string;
  /** Empty if only other sizes have one. */
  listPrice?: string;
  sizes?: { label: string; isChosen: boolean; isGone: boolean; action: Action }[];
  /** The share of its stock that is left. */
  left?: number;
  note: string;
  stepper?: Stepper;
  button: Button;
}

/** The items of one group in one time slot. The slot's first shelf has its heading. */
export interface Shelf {
  key: string;
  slot?: { title: string; countdown: Figure };
  group?: { title: string; limit?: string; isInSlot: boolean };
  cards: Card[];
}

export interface Panel {
  name: 'sign-in' | 'barred' | 'room' | 'entry';
  icon: 'check' | 'clock' | 'info' | 'people';
  tone?: 'good' | 'quiet';
  title: string;
  text?: string;
  /** Not read out as they change. */
  figures?: Figure[];
  button?: Button;
  /** Set once it only tells of the past. Closing it moves it out of the dock. */
  closeKey?: string;
}

export interface OrderCard extends Pick<Order, 'id' | 'status'> {
  name: string;
  badge: string;
  title?: string;
  lines: { title: string; amount: string }[];
  sentences: string[];
  countdown?: Figure;
  buttons: Button[];
  closeKey?: string;
}

export interface CartBar {
  label: string;
  total: string;
  lines: { title: string; amount: string; remove: Button }[];
  note?: string;
  button: Button;
}

export interface Notice {
  text: string;
  close?: Action;
}

export interface Screen {
  /** Or what stands there while the sale cannot be seen. */
  header: Header | string;
  access?: AccessBox;
  shelves: Shelf[];
  /** All that comes and goes is here or in `past`, below the cards, so that it never moves one. */
  dock: {
    notices: Notice[];
    news: { key: string; text: string; time: string }[];
    panels: Panel[];
    orders: OrderCard[];
    cart?: CartBar;
    question?: { text: string; yes: Button; no: Button };
  };
  past: { panels: Panel[]; orders: OrderCard[]; salt?: string };
}
