import { setImmediate as nextTurn } from 'node:timers/promises';
import Flatbush from 'flatbush';
import pointInPolygon from 'point-in-polygon-hao';
import type { Location } from '../client/resources.js';
import { EdgeIndex, type Pause } from './edge-index.js';

/** Closed rings of `[longitude, latitude]`: the outline, and then its holes. */
export type Polygon = [lng: number, lat: number][][];

export interface BoxedPolygon {
  /** A large polygon's rings give way to an index of its edges, which later builds use again. */
  shape: Polygon | EdgeIndex;
  box: [west: number, south: number, east: number, north: number];
}

interface Tree {
  boxes: Flatbush;
  polygons: (BoxedPolygon & { regionId: string })[];
}

// A tree is packed in one go, so its size bounds how long a build keeps requests waiting.
const POLYGONS_PER_TREE = 4096;
const WORK_PER_TURN_MS = 5;
// Up to here, testing every edge is as quick as an index of them.
const MAX_PLAIN_POSITIONS = 128;

export function boxed(rings: Polygon): BoxedPolygon {
  let [west, south, east, north] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [lng, lat] of rings[0]!) {
    west = Math.min(west, lng);
    south = Math.min(south, lat);
    east = Math.max(east, lng);
    north = Math.max(north, lat);
  }
  return { shape: rings, box: [west, south, east, north] };
}

/** Finds regions by bounding box, and then by polygon. A point on an edge is inside. An index never changes. */
export class RegionIndex {
  static readonly EMPTY = new RegionIndex([]);

  private constructor(private readonly trees: Tree[]) {}

  /** Other work goes on meanwhile, and `betweenTurns` is awaited each time that it has had a turn. */
  static async build(
    regions: Iterable<[id: string, polygons: BoxedPolygon[]]>,
    betweenTurns?: () => Promise<void>,
  ): Promise<RegionIndex> {
    const pause = pauseNowAndThen(betweenTurns);
    const trees: Tree[] = [];
    let batch: Tree['polygons'] = [];
    for (const [regionId, polygons] of regions) {
      for (const polygon of polygons) {
        if (isLarge(polygon.shape)) polygon.shape = await EdgeIndex.build(polygon.shape, pause);
        if (batch.push({ regionId, shape: polygon.shape, box: polygon.box }) < POLYGONS_PER_TREE) continue;
        trees.push(packed(batch));
        batch = [];
        await nextTurn();
      }
    }
    if (batch.length > 0) trees.push(packed(batch));
    return new RegionIndex(trees);
  }

  /** The ids of the regions that hold `location`, sorted. */
  regionsAt(location: Location): string[] {
    const { lat, lng } = location;
    const found = new Set<string>();
    for (const { boxes, polygons } of this.trees) {
      for (const at of boxes.search(lng, lat, lng, lat)) {
        const { regionId, shape } = polygons[at]!;
        if (!found.has(regionId) && contains(shape, location)) found.add(regionId);
      }
    }
    return [...found].sort();
  }

  containsAny(regionIds: string[], location: Location): boolean {
    const { lat, lng } = location;
    return this.trees.some(({ boxes, polygons }) =>
      boxes.collides(lng, lat, lng, lat, (at) => {
        const { regionId, shape } = polygons[at]!;
        return regionIds.includes(regionId) && contains(shape, location);
      }),
    );
  }
}

function isLarge(shape: BoxedPolygon['shape']): shape is Polygon {
  return Array.isArray(shape) && shape.reduce((sum, ring) => sum + ring.length, 0) > MAX_PLAIN_POSITIONS;
}

function contains(shape: BoxedPolygon['shape'], location: Location): boolean {
  if (shape instanceof EdgeIndex) return shape.contains(location);
  return pointInPolygon([location.lng, location.lat], shape) !== false;
}

function packed(polygons: Tree['polygons']): Tree {
  const boxes = new Flatbush(polygons.length);
  for (const { box } of polygons) boxes.add(...box);
  boxes.finish();
  return { boxes, polygons };
}

function pauseNowAndThen(betweenTurns?: () => Promise<void>): Pause {
  let sinceMs = performance.now();
  const pause = async (): Promise<void> => {
    await nextTurn();
    await betweenTurns?.();
    sinceMs = performance.now();
  };
  return () => (performance.now() - sinceMs > WORK_PER_TURN_MS ? pause() : undefined);
}
