import { createHash } from 'node:crypto';
import booleanPointInPolygon from '@turf/boolean-point-in-polygon';
import { boxed, type Polygon, RegionIndex } from './region-index.js';

let draws = 0;
const random = (from: number, to: number) =>
  from + (createHash('md5').update(`regions ${draws++}`).digest().readUInt32BE() / 2 ** 32) * (to - from);

/** A jagged ring round a centre, in either direction. */
function star(lng: number, lat: number, inner: number, outer: number): Polygon[number] {
  const corners = Math.floor(random(8, 30));
  const ring = Array.from({ length: corners }, (_, at): [number, number] => {
    const [angle, radius] = [(2 * Math.PI * at) / corners, random(inner, outer)];
    return [lng + radius * Math.cos(angle), lat + radius * Math.sin(angle)];
  });
  ring.push(ring[0]!);
  return random(0, 1) < 0.5 ? ring : ring.reverse();
}

function randomPolygon(): Polygon {
  const [lng, lat] = [random(-20, 20), random(-20, 20)];
  return [star(lng, lat, 2, 5), ...(random(0, 1) < 0.5 ? [star(lng, lat, 0.5, 1.5)] : [])];
}

const square = (west: number, south: number, side: number): Polygon[number] => [
  [west, south],
  [west + side, south],
  [west + side, south + side],
  [west, south + side],
  [west, south],
];

const indexOf = (regions: [string, Polygon[]][]) =>
  RegionIndex.build(regions.map(([id, polygons]) => [id, polygons.map(boxed)]));

// Version 6 of Turf casts its own rays. Later ones call the library that the index uses.
const turfFinds = (regions: [string, Polygon[]][], lng: number, lat: number) =>
  regions
    .filter(([, coordinates]) => booleanPointInPolygon([lng, lat], { type: 'MultiPolygon', coordinates }))
    .map(([id]) => id)
    .sort();

it('agrees with Turf on random points, among holes, overlaps and multi-polygons', async () => {
  const regions = Array.from({ length: 30 }, (_, at): [string, Polygon[]] => [
    `region-${at}`,
    Array.from({ length: 1 + (at % 3) }, randomPolygon),
  ]);
  const index = await indexOf(regions);
  const some = regions.slice(0, 5).map(([id]) => id);
  const points = Array.from({ length: 5000 }, () => ({ lng: random(-25, 25), lat: random(-25, 25) }));
  const wanted = points.map(({ lng, lat }) => turfFinds(regions, lng, lat));

  expect(points.map((point) => index.regionsAt(point))).toEqual(wanted);
  expect(points.map((point) => index.containsAny(some, point))).toEqual(
    wanted.map((ids) => ids.some((id) => some.includes(id))),
  );
  for (const count of [0, 1, 2]) expect(wanted.filter((ids) => ids.length === count).length).toBeGreaterThan(300);
});

it('agrees with Turf on edges and corners, those of holes included', async () => {
  const regions: [string, Polygon[]][] = [['frame', [[square(0, 0, 6), square(2, 2, 2)]]]];
  const index = await indexOf(regions);
  for (let lng = -1; lng <= 7; lng++) {
    for (let lat = -1; lat <= 7; lat++) expect(index.regionsAt({ lng, lat })).toEqual(turfFinds(regions, lng, lat));
  }
});

it('lets other work run during a large build, and finds each of its polygons', async () => {
  const cells = Array.from({ length: 10_000 }, (_, at) => ({ lng: at % 100, lat: Math.floor(at / 100) - 50 }));
  const interruption = jest.fn();
  setImmediate(() => interruption());
  const index = await indexOf(cells.map(({ lng, lat }, at) => [`cell-${at}`, [[square(lng, lat, 0.5)]]]));

  expect(interruption).toHaveBeenCalled();
  expect(cells.map((cell) => index.regionsAt(cell).join())).toEqual(cells.map((_, at) => `cell-${at}`));
  expect(RegionIndex.EMPTY.regionsAt(cells[0]!)).toEqual([]);
});

it('lets other work run while it indexes a large polygon, and does not index it again', async () => {
  const ring = Array.from({ length: 30_000 }, (_, at): [number, number] => {
    const [angle, radius] = [(2 * Math.PI * at) / 30_000, 1 + (at % 2)];
    return [radius * Math.cos(angle), radius * Math.sin(angle)];
  });
  const regions = new Map([['sun', [boxed([[...ring, ring[0]!], square(-0.1, -0.1, 0.2)])]]]);
  const [first, second] = [jest.fn(), jest.fn()];

  await RegionIndex.build(regions, first);
  const index = await RegionIndex.build(regions, second);

  expect(first).toHaveBeenCalled();
  expect(second).not.toHaveBeenCalled();
  expect([0, 0.1, 0.5, 1.5].map((lng) => index.regionsAt({ lng, lat: 0 }))).toEqual([[], ['sun'], ['sun'], []]);
});
