import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Location } from '../client/resources.js';
import Flatbush from 'flatbush';
import pointInPolygon from 'point-in-polygon-hao';

/** Closed rings of `[longitude, latitude]`: the outline, and then its holes. */
export type Polygon = [lng: number, lat: number][][];

export interface BoxedPolygon {
  rings: Polygon;
  box: [west: number, south: number, east: number, north: number];
}

interface Tree {
  boxes: Flatbush;
  polygons: { regionId: string; rings: Polygon }[];
}

// A tree is packed in one go, so its size bounds how long a build keeps requests waiting.
const POLYGONS_PER_TREE = 4096;

export function boxed(rings: Polygon): BoxedPolygon {
  let [west, south, east, north] = [Infinity, Infinity, -Infinity, -Infinity];
  for (const [lng, lat] of rings[0]!) {
    west = Math.min(west, lng);
    south = Math.min(south, lat);
    east = Math.max(east, lng);
    north = Math.max(north, lat);
  }
  return { rings, box: [west, south, east, north] };
}

/** Finds regions by bounding box, and then by polygon. A point on an edge is inside. An index never changes. */
export class RegionIndex {
  static readonly EMPTY = new RegionIndex([]);

  private constructor(private readonly trees: Tree[]) {}

  static async build(regions: Iterable<[id: string, polygons: BoxedPolygon[]]>): Promise<RegionIndex> {
    const trees: Tree[] = [];
    let batch: (BoxedPolygon & { regionId: string })[] = [];
    for (const [regionId, polygons] of regions) {
      for (const { rings, box } of polygons) {
        if (batch.push({ regionId, rings, box }) < POLYGONS_PER_TREE) continue;
        trees.push(packed(batch));
        batch = [];
        await nextTurn();
      }
    }
    if (batch.length > 0) trees.push(packed(batch));
    return new RegionIndex(trees);
  }

  /** The ids of the regions that hold `location`, sorted. */
  regionsAt({ lat, lng }: Location): string[] {
    const found = new Set<string>();
    for (const { boxes, polygons } of this.trees) {
      for (const at of boxes.search(lng, lat, lng, lat)) {
        const { regionId, rings } = polygons[at]!;
        if (!found.has(regionId) && pointInPolygon([lng, lat], rings) !== false) found.add(regionId);
      }
    }
    return [...found].sort();
  }

  containsAny(regionIds: string[], { lat, lng }: Location): boolean {
    return this.trees.some(({ boxes, polygons }) =>
      boxes.search(lng, lat, lng, lat).some((at) => {
        const { regionId, rings } = polygons[at]!;
        return regionIds.includes(regionId) && pointInPolygon([lng, lat], rings) !== false;
      }),
    );
  }
}

function packed(polygons: (BoxedPolygon & { regionId: string })[]): Tree {
  const boxes = new Flatbush(polygons.length);
  for (const { box } of polygons) boxes.add(...box);
  boxes.finish();
  return { boxes, polygons };
}
