import { mover, type TypedTime, wallClockOf } from '../../shared/typed-time.js';

// The one way in which a sale's times follow its start, whether it is new, copied or postponed.

export interface SaleTimes {
  startsAt: TypedTime;
  /** The last start that could be read, which the other times were placed for. */
  placedFor: TypedTime;
  endsAt: TypedTime;
  items: { startsAt: TypedTime; endsAt: TypedTime }[];
  access: { startsAt: TypedTime }[];
  room: { opensAt: TypedTime } | null;
}

/** Changes every time but the start, always in the same order. */
export function mapTimes<Sale extends SaleTimes>(sale: Sale, change: (time: TypedTime) => TypedTime): Sale {
  return {
    ...sale,
    endsAt: change(sale.endsAt),
    items: sale.items.map((item) => ({ ...item, startsAt: change(item.startsAt), endsAt: change(item.endsAt) })),
    access: sale.access.map((rule) => ({ ...rule, startsAt: change(rule.startsAt) })),
    room: sale.room && { ...sale.room, opensAt: change(sale.room.opensAt) },
  };
}

export function timesOf(sale: SaleTimes): TypedTime[] {
  const times: TypedTime[] = [];
  mapTimes(sale, (time) => times[times.push(time) - 1]!);
  return times;
}

/** Nothing else moves while the start is half typed. */
export function withStart<Sale extends SaleTimes>(sale: Sale, startsAt: TypedTime, zone: string): Sale {
  const [from, to] = [wallClockOf(sale.placedFor, zone), wallClockOf(startsAt, zone)];
  if (!from || !to) return { ...sale, startsAt };
  return { ...mapTimes(sale, mover(from, to, zone)), startsAt, placedFor: startsAt };
}
