import { isPlainObject } from '../http/formats.js';
import { Problem } from '../http/problem.js';
import type { Polygon } from './region-index.js';

export const MAX_REGION_POSITIONS = 100_000;

const GEOMETRIES = ['Polygon', 'MultiPolygon'];

export interface Shape {
  polygons: Polygon[];
  positions: number;
}

/** The polygons of a Polygon, a MultiPolygon, or a Feature or FeatureCollection of those. Throws at the first fault. */
export function shapeOf(geojson: unknown): Shape {
  const polygons = polygonsIn(geojson, '', [...GEOMETRIES, 'Feature', 'FeatureCollection']);
  const positions = polygons.flat().reduce((sum, ring) => sum + ring.length, 0);
  if (positions <= MAX_REGION_POSITIONS) return { polygons, positions };
  throw Problem.invalidField(
    'body',
    `has ${positions} positions, and a region may have ${MAX_REGION_POSITIONS}: simplify the shape`,
  );
}

function polygonsIn(value: unknown, path: string, types: string[]): Polygon[] {
  if (!isPlainObject(value)) throw Problem.invalidField(path || 'body', 'must be a GeoJSON object');
  const pathOf = (name: string): string => (path ? `${path}.${name}` : name);
  if (!types.includes(value.type as string)) {
    throw Problem.invalidField(pathOf('type'), `must be one of ${types.join(', ')}`);
  }
  switch (value.type) {
    case 'FeatureCollection':
      return listOf(value.features, pathOf('features'), 1, 'feature', (feature, at) =>
        polygonsIn(feature, at, ['Feature']),
      ).flat();
    case 'Feature':
      return polygonsIn(value.geometry, pathOf('geometry'), GEOMETRIES);
    case 'MultiPolygon':
      return listOf(value.coordinates, pathOf('coordinates'), 1, 'polygon', polygonOf);
    default:
      return [polygonOf(value.coordinates, pathOf('coordinates'))];
  }
}

function listOf<T>(
  value: unknown,
  path: string,
  minimum: number,
  what: string,
  read: (element: unknown, path: string) => T,
): T[] {
  if (Array.isArray(value) && value.length >= minimum) return value.map((each, at) => read(each, `${path}[${at}]`));
  throw Problem.invalidField(path, `must be a list of at least ${minimum} ${what}`);
}

function polygonOf(value: unknown, path: string): Polygon {
  return listOf(value, path, 1, 'ring', ringOf);
}

function ringOf(value: unknown, path: string): Polygon[number] {
  const ring = listOf(value, path, 4, 'positions, of which the last repeats the first', positionOf);
  const [first, last] = [ring[0]!, ring.at(-1)!];
  if (first[0] === last[0] && first[1] === last[1]) return ring;
  throw Problem.invalidField(path, 'is an open ring: to be closed, its last position must repeat its first');
}

function positionOf(value: unknown, path: string): [lng: number, lat: number] {
  if (!Array.isArray(value) || value.length < 2 || value.length > 3 || !value.every(Number.isFinite)) {
    throw Problem.invalidField(path, 'must be a position: [longitude, latitude], in numbers');
  }
  const [lng, lat] = value as [number, number];
  if (Math.abs(lng) <= 180 && Math.abs(lat) <= 90) return [lng, lat];
  throw Problem.invalidField(
    path,
    Math.abs(lat) <= 180 && Math.abs(lng) <= 90
      ? `has the latitude ${lat}, so its numbers look swapped: GeoJSON puts the longitude first`
      : 'must be a longitude from -180 to 180 and a latitude from -90 to 90, in degrees',
  );
}
