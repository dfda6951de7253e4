import type { Curve } from './places.js';

export type RoomState = 'ended' | 'sold_out' | 'not_open' | 'gathering' | 'held' | 'admitting';

export interface Room {
  state: RoomState;
  waiting: number;
  admitPerSecond: number;
  passSeconds: number;
  opensAt: string;
  startsAt: string;
  /** Gives the places of early tickets. Null before the start. */
  key: string | null;
  /** The turn of every place below this has come. */
  front: number;
  curve: Curve;
  /** The share of tickets that have lately come for their pass. */
  turnout: number;
  /** Whether `turnout` and `admitPerSecond` tell how long a wait is. */
  isWaitKnown: boolean;
  /** Only in a sale with access rules that start after it. */
  laterStarts?: LaterStart[];
}

/** All who joined before this start share its wave. */
export interface LaterStart {
  id: string;
  startsAt: string;
  wave: number;
  /** Gives their places. Null before this start. */
  key: string | null;
}

export interface RoomFigures extends Pick<Room, 'state' | 'waiting' | 'admitPerSecond'> {
  /** Tickets whose turn has come. */
  letIn: number;
  /** Passes given. */
  came: number;
  /** For one who joins now. Null while it is not known. */
  waitSeconds: number | null;
}

export interface NewTicket {
  solution?: string;
  /** For an access rule that has one. */
  code?: string;
}

/** Keep it whole: after the start, a lost ticket means the back of the line. */
export interface Ticket {
  ticket: string;
  buyerId: string;
  /** Null for one that was issued before the buyer's start. */
  place: number | null;
  /** What the lot follows in place of `buyerId`: a person, or a personal code. */
  lotId?: string;
  /** Which of the room's `laterStarts` it waits for. */
  startId?: string;
}

export interface Pass {
  pass: string;
  expiresAt: string;
}

export type Challenge = { parameters: object; signature: string } | { siteKey: string };

export interface RoomProgress {
  state: 'not_open' | 'solving' | 'gathering' | 'held' | 'admitting';
  waiting: number;
  /** Null until the buyer has joined and their start has come. */
  ahead: number | null;
  /** Null also while it is not known, as when the door is held or few units are free. */
  waitSeconds: number | null;
}
