import { isPlainObject } from '../http/validation/formats.js';
import { Problem } from '../http/problems/problem.js';
import type { Polygon } from './region-index.js';
import { listOf, polygonOf } from './rings.js';

export const MAX_REGION_POSITIONS = 100_000;

const MAX_NAME_LENGTH = 100;

const AREAS = ['Polygon', 'MultiPolygon', 'GeometryCollection'];
const GEOMETRIES = [...AREAS, 'Point', 'MultiPoint', 'LineString', 'MultiLineString'];

export const REGION_TYPES = [...AREAS, 'Feature', 'FeatureCollection'];

/** A part of a file that is no area. */
export interface LeftOut {
  path: string;
  /** Null for a feature with no geometry. */
  type: string | null;
  /** Of its feature. */
  name?: string;
}

export interface Shape {
  polygons: Polygon[];
  positions: number;
  leftOut: LeftOut[];
}

interface Context {
  leftOut: LeftOut[];
  name?: string;
}

/** The polygons in a GeoJSON object, and what else it holds. Throws at the first fault. */
export function shapeOf(geojson: unknown): Shape {
  const leftOut: LeftOut[] = [];
  const polygons = polygonsIn(geojson, '', REGION_TYPES, { leftOut });
  if (polygons.length === 0) {
    const message = 'is no area, and nor is anything else in the file: a region needs a Polygon or MultiPolygon object';
    throw Problem.invalidField(leftOut[0]?.path ?? 'body', message, 'no_polygon');
  }
  const positions = polygons.flat().reduce((sum, ring) => sum + ring.length, 0);
  if (positions <= MAX_REGION_POSITIONS) return { polygons, positions, leftOut };
  throw Problem.invalidField(
    'body',
    `has ${positions} positions, and a region may have ${MAX_REGION_POSITIONS}: simplify the shape`,
    'too_many_positions',
    { count: positions, max: MAX_REGION_POSITIONS },
  );
}

function polygonsIn(value: unknown, path: string, allowed: string[], context: Context): Polygon[] {
  if (!isPlainObject(value)) throw Problem.invalidField(path || 'body', 'must be a GeoJSON object', 'geojson_object');
  const pathOf = (name: string): string => (path ? `${path}.${name}` : name);
  const type = value.type as string;
  if (!allowed.includes(type)) {
    const types = allowed.join(', ');
    throw Problem.invalidField(pathOf('type'), `must be one of ${types}`, 'geojson_type', { types });
  }
  switch (type) {
    case 'FeatureCollection':
      return listOf(value.features, pathOf('features'), 1, 'feature', (feature, at) =>
        polygonsIn(feature, at, ['Feature'], context),
      ).flat();
    case 'Feature': {
      const name = nameOf(value.properties);
      if (value.geometry !== null)
        return polygonsIn(value.geometry, pathOf('geometry'), GEOMETRIES, { ...context, name });
      context.leftOut.push({ path: pathOf('geometry'), type: null, name });
      return [];
    }
    case 'GeometryCollection':
      return listOf(value.geometries, pathOf('geometries'), 0, 'geometries', (geometry, at) =>
        polygonsIn(geometry, at, GEOMETRIES, context),
      ).flat();
    case 'MultiPolygon':
      return listOf(value.coordinates, pathOf('coordinates'), 1, 'polygon', polygonOf);
    case 'Polygon':
      return [polygonOf(value.coordinates, pathOf('coordinates'))];
    default:
      context.leftOut.push({ path, type, name: context.name });
      return [];
  }
}

function nameOf(properties: unknown): string | undefined {
  const name = isPlainObject(properties) ? properties.name : undefined;
  return typeof name === 'string' ? name.slice(0, MAX_NAME_LENGTH).toWellFormed() : undefined;
}
