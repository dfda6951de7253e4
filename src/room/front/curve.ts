import { aheadOf, type Curve } from '../../client/places.js';

/** The tickets of a wave lie evenly over it. Those that are behind the front already are left out. */
export function withWave(curve: Curve, wave: number, tickets: number): Curve {
  const front = curve[0]![0];
  const places = new Set([...curve.map(([place]) => place), wave, wave + 1]);
  const added = (place: number): number => tickets * Math.min(Math.max(place - wave, 0), 1);
  return [...places]
    .filter((place) => place >= front)
    .sort((left, right) => left - right)
    .map((place) => [place, aheadOf(curve, place) + added(place) - added(front)]);
}

/** The place that has this many tickets ahead of it. Infinite if fewer are waiting. */
export function placeBehind(curve: Curve, tickets: number): number {
  const next = curve.findIndex(([, ahead]) => ahead > tickets);
  if (next < 0) return Infinity;
  const [[from, before], [to, after]] = [curve[next - 1]!, curve[next]!];
  return from + ((to - from) * (tickets - before)) / (after - before);
}

export function movedTo(curve: Curve, front: number): Curve {
  const passed = aheadOf(curve, front);
  const rest = curve.filter(([place]) => place > front);
  return [[front, 0], ...rest.map(([place, ahead]): Curve[number] => [place, Math.max(0, ahead - passed)])];
}

/** Drops the points that a straight line between their neighbours replaces best. */
export function thinned(curve: Curve, maxPoints: number): Curve {
  const points = [...curve];
  const errorAt = (at: number): number =>
    Math.abs(aheadOf([points[at - 1]!, points[at + 1]!], points[at]![0]) - points[at]![1]);
  while (points.length > maxPoints) {
    const errors = points.slice(1, -1).map((_, at) => errorAt(at + 1));
    points.splice(errors.indexOf(Math.min(...errors)) + 1, 1);
  }
  return points;
}
