import { Problem } from '../http/problems/problem.js';
import type { Polygon } from './region-index.js';

type Ring = Polygon[number];

// A projection's rounding leaves 180.00000000000006. This is about 10 cm.
const ROUNDING_DEGREES = 1e-6;

export function listOf<T>(
  value: unknown,
  path: string,
  min: number,
  what: string,
  read: (element: unknown, path: string) => T,
): T[] {
  if (Array.isArray(value) && value.length >= min) return value.map((each, at) => read(each, `${path}[${at}]`));
  throw Problem.invalidField(path, `must be a list of at least ${min} ${what}`, 'geojson_list', { min });
}

export function polygonOf(value: unknown, path: string): Polygon {
  return listOf(value, path, 1, 'ring', ringOf);
}

function ringOf(value: unknown, path: string): Ring {
  const ring = listOf(value, path, 4, 'positions, of which the last repeats the first', positionOf);
  const [first, last] = [ring[0]!, ring.at(-1)!];
  if (first[0] !== last[0] || first[1] !== last[1]) {
    throw Problem.invalidField(
      path,
      'is an open ring: to be closed, its last position must repeat its first',
      'open_ring',
    );
  }
  const at = ring.findIndex((_, index) => index > 0 && crossesAntimeridian(ring, index));
  if (at < 0) return ring;
  const [from, to] = [ring[at - 1]![0], ring[at]![0]];
  throw Problem.invalidField(
    `${path}[${at}]`,
    `ends an edge from longitude ${from} to ${to}, which would run the long way round the earth. ` +
      'Split the shape at the 180th meridian, or add a position halfway if the long way is meant',
    'crosses_antimeridian',
    { from, to },
  );
}

/** Whether the edge that ends at this position joins the far east to the far west. */
function crossesAntimeridian(ring: Ring, at: number): boolean {
  const joins = (from: number, to: number): boolean => from * to < 0 && Math.min(Math.abs(from), Math.abs(to)) > 90;
  const isWholeWidth = (from: number, to: number): boolean => Math.abs(from - to) === 360;
  const [[from], [to, lat]] = [ring[at - 1]!, ring[at]!];
  if (!isWholeWidth(from, to)) return joins(from, to);
  // A band round the earth or a pole's cap has such an edge too, but then goes on along the meridian.
  const [[before], [after]] = [ring[at - 2] ?? ring.at(-2)!, ring[at + 1] ?? ring[1]!];
  return Math.abs(lat) < 89 && Math.abs(before) < 180 && Math.abs(after) < 180 && joins(before, after);
}

function positionOf(value: unknown, path: string): Ring[number] {
  if (!Array.isArray(value) || value.length < 2 || value.length > 3 || !value.every(Number.isFinite)) {
    throw Problem.invalidField(path, 'must be a position: [longitude, latitude], in numbers', 'position');
  }
  const [lng, lat] = [snapped(value[0] as number, 180), snapped(value[1] as number, 90)];
  if (Math.abs(lng) <= 180 && Math.abs(lat) <= 90) return [lng, lat];
  if (Math.abs(lat) <= 180 && Math.abs(lng) <= 90) {
    const message = `has the latitude ${lat}, so its numbers look swapped: GeoJSON puts the longitude first`;
    throw Problem.invalidField(path, message, 'position_swapped', { latitude: lat });
  }
  const message = 'must be a longitude from -180 to 180 and a latitude from -90 to 90, in degrees';
  throw Problem.invalidField(path, message, 'position_range');
}

function snapped(degrees: number, limit: number): number {
  const excess = Math.abs(degrees) - limit;
  return excess > 0 && excess <= ROUNDING_DEGREES ? Math.sign(degrees) * limit : degrees;
}
