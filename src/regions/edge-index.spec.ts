import fc from 'fast-check';
import pointInPolygon from 'point-in-polygon-hao';
import { EdgeIndex } from './edge-index.js';
import type { Polygon } from './region-index.js';

type Position = Polygon[number][number];

const SEED = 20_261_230;
const closed = (ring: Position[]) => [...ring, ring[0]!];
const whole = (max: number) => fc.noBias(fc.integer({ min: 0, max }));
const many = <T>(one: fc.Arbitrary<T>) => fc.array(one, { minLength: 3, maxLength: 300, size: 'max' });

/** Edges that cross, overlap, lie level and share corners. A step of 0.1 also brings rounding. */
const scribbles = (side: number, step: number) =>
  fc.array(
    many(fc.tuple(whole(side), whole(side))).map((ring) => closed(ring.map(([x, y]) => [x * step, y * step]))),
    { minLength: 1, maxLength: 3 },
  );

const stars = many(whole(1000)).map((radii): Polygon => {
  const turn = (2 * Math.PI) / radii.length;
  return [
    closed(radii.map((r, at) => [121 + (r / 1000) * Math.cos(at * turn), 31 + (r / 1000) * Math.sin(at * turn)])),
  ];
});

const combs = many(whole(3)).map((heights): Polygon => {
  const teeth = heights.flatMap((height, x): Position[] => [
    [x / 2, height],
    [(x + 1) / 2, height],
  ]);
  return [closed([[0, -1], ...teeth, [heights.length / 2, -1]])];
});

/** Corners, points on edges and a hair beside them, and points that share a coordinate with a corner. */
function pointsAbout(rings: Polygon): Position[] {
  const corners = rings.flat();
  return corners.slice(1, 120).flatMap(([lng, lat], at): Position[] => {
    const [[fromLng, fromLat], [farLng, farLat]] = [corners[at]!, corners[(at * 7) % corners.length]!];
    const [midLng, midLat] = [(lng + fromLng) / 2, (lat + fromLat) / 2];
    return [
      [lng, lat],
      [midLng, midLat],
      [midLng + 1e-13, midLat],
      [midLng - 1e-9, midLat],
      [lng, lat + 1e-13],
      [farLng, lat],
      [(2 * lng + farLng) / 3, (lat + 2 * farLat) / 3],
    ];
  });
}

it.each([
  ['scribbles on a small grid', scribbles(8, 1)],
  ['scribbles on a grid of tenths', scribbles(500, 0.1)],
  ['stars', stars],
  ['combs', combs],
])('agrees with a test of every edge, on and beside the edges of %s', async (_, polygons) => {
  const seen = new Set();
  const agrees = fc.asyncProperty(polygons, async (rings) => {
    const index = await EdgeIndex.build(rings, () => undefined);
    const wrong = pointsAbout(rings).filter(([lng, lat]) => {
      const plain = pointInPolygon([lng, lat], rings);
      seen.add(plain);
      return index.contains({ lng, lat }) !== (plain !== false);
    });
    expect(wrong).toEqual([]);
  });

  await fc.assert(agrees, { seed: SEED, numRuns: 12, endOnFailure: true });

  expect(seen).toEqual(new Set([true, false, 0]));
});
