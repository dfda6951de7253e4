import Flatbush from 'flatbush';
import { orient2d } from 'robust-predicates';
import type { Location } from '../client/resources.js';
import type { Polygon } from './region-index.js';

// So many edges are quicker to test than to divide.
const FEW_EDGES = 24;
// Far more than rounding can move an edge. One that is nearer to the point than this is tested exactly.
const MARGIN_DEGREES = 1e-10;
// No sum that includes it is even.
const ON_AN_EDGE = NaN;

// A bundle is these numbers: its range of `members`, where its own parts end in `bundles`, and the longitudes of its corners.
const [FROM, TO, END, SOUTH_WEST, SOUTH_EAST, NORTH_WEST, NORTH_EAST, BUNDLE_LENGTH] = [0, 1, 2, 3, 4, 5, 6, 7];

/** The latitudes from `south` up to, but without, `north`. */
interface Band {
  south: number;
  north: number;
  /** Its range of `bundles`. */
  from: number;
  to: number;
  halves?: [south: Band, north: Band];
}

/** Called between the steps of a build. It gives a promise when other work should have a turn. */
export type Pause = () => Promise<void> | undefined;

/**
 * Says whether a large polygon holds a point, which is so if the point is on an edge or has an odd number of edges to its west.
 *
 * Latitudes are halved again and again into bands, and an edge is kept in the widest bands that it runs right through.
 * There the edges form bundles, each in a trapezoid and halved in turn. A bundle that is wholly to one side of the
 * point is counted or skipped at once. So only the few edges next to the point are tested, however long or jagged they are.
 */
export class EdgeIndex {
  private constructor(
    /** Four numbers for each edge: its southern position, and its northern. An edge is named by where they begin. */
    private readonly ends: Float64Array,
    /** What the bands leave out: the northern end of each edge, and all of a level one. */
    private readonly tops: Flatbush,
    private readonly root: Band,
    private readonly bundles: Float64Array,
    private readonly members: Uint32Array,
  ) {}

  static async build(rings: Polygon, pause: Pause): Promise<EdgeIndex> {
    await pause();
    const ends = endsOf(rings);
    await pause();
    const tops = new Flatbush(ends.length / 4);
    const sloping: number[] = [];
    for (let edge = 0; edge < ends.length; edge += 4) {
      const [lng, lat] = [ends[edge + 2]!, ends[edge + 3]!];
      const otherLng = ends[edge + 1] === lat ? ends[edge]! : lng;
      tops.add(Math.min(lng, otherLng), lat, Math.max(lng, otherLng), lat);
      if (ends[edge + 1] !== lat) sloping.push(edge);
    }
    await pause();
    tops.finish();
    await pause();
    const lats = latitudesOf(ends);
    const builder = new BandBuilder(ends, pause);
    const root = await builder.bandOf(lats, sloping);
    await pause();
    return new EdgeIndex(ends, tops, root, new Float64Array(builder.bundles), new Uint32Array(builder.members));
  }

  contains({ lng, lat }: Location): boolean {
    let count = 0;
    let band = lat >= this.root.south && lat < this.root.north ? this.root : undefined;
    for (; band; band = band.halves?.[lat < band.halves[0].north ? 0 : 1]) count += this.countInBand(band, lng, lat);
    return count % 2 !== 0 || this.tops.collides(lng, lat, lng, lat);
  }

  private countInBand({ south, north, from, to }: Band, lng: number, lat: number): number {
    const { bundles } = this;
    const share = (lat - south) / (north - south);
    let count = 0;
    for (let at = from; at < to;) {
      const west = between(bundles[at + SOUTH_WEST]!, bundles[at + NORTH_WEST]!, share) - MARGIN_DEGREES;
      const east = between(bundles[at + SOUTH_EAST]!, bundles[at + NORTH_EAST]!, share) + MARGIN_DEGREES;
      const isAround = lng >= west && lng <= east;
      const hasParts = bundles[at + END]! > at + BUNDLE_LENGTH;
      if (lng > east) count += bundles[at + TO]! - bundles[at + FROM]!;
      else if (isAround && !hasParts) count += this.countExactly(bundles[at + FROM]!, bundles[at + TO]!, lng, lat);
      at = isAround ? at + BUNDLE_LENGTH : bundles[at + END]!;
    }
    return count;
  }

  /** The same arithmetic as that for small polygons, so that the two agree on every point. */
  private countExactly(from: number, to: number, lng: number, lat: number): number {
    const { ends, members } = this;
    let count = 0;
    for (let at = from; at < to; at++) {
      const edge = members[at]!;
      const south = ends[edge + 1]! - lat;
      const north = ends[edge + 3]! - lat;
      if (south > 0 || north <= 0) continue;
      const side = orient2d(ends[edge]! - lng, ends[edge + 2]! - lng, south, north, 0, 0);
      if (side === 0) return ON_AN_EDGE;
      if (side > 0) count++;
    }
    return count;
  }
}

class BandBuilder {
  readonly bundles: number[] = [];
  readonly members: number[] = [];
  /** The longitudes at which each edge enters and leaves the band at hand, at `edge` and at `edge + 1`. */
  private readonly crossings: Float64Array;

  constructor(
    private readonly ends: Float64Array,
    private readonly pause: Pause,
  ) {
    this.crossings = new Float64Array(ends.length);
  }

  /** `lats` are those of all corners from the band's south to its north, in order. */
  async bandOf(lats: Float64Array, candidates: number[]): Promise<Band> {
    await this.pause();
    const { ends, bundles, members } = this;
    const [south, north, from, first] = [lats[0]!, lats.at(-1)!, bundles.length, members.length];
    const rest: number[] = [];
    for (const edge of candidates) {
      if (ends[edge + 1]! >= north || ends[edge + 3]! <= south) continue;
      if (ends[edge + 1]! > south || ends[edge + 3]! < north) rest.push(edge);
      else this.addMember(edge, south, north);
    }
    if (members.length > first) this.addBundle(first, members.length);

    if (rest.length <= FEW_EDGES) {
      // A bundle as wide as the earth is always tested edge by edge.
      bundles.push(members.length, members.length + rest.length, bundles.length + BUNDLE_LENGTH, -180, 180, -180, 180);
      members.push(...rest);
      return { south, north, from, to: bundles.length };
    }
    const [to, middle] = [bundles.length, lats.length >> 1];
    const southern = await this.bandOf(lats.subarray(0, middle + 1), rest);
    return { south, north, from, to, halves: [southern, await this.bandOf(lats.subarray(middle), rest)] };
  }

  private addMember(edge: number, south: number, north: number): void {
    const { ends, crossings } = this;
    const height = ends[edge + 3]! - ends[edge + 1]!;
    crossings[edge] = between(ends[edge]!, ends[edge + 2]!, (south - ends[edge + 1]!) / height);
    crossings[edge + 1] = between(ends[edge]!, ends[edge + 2]!, (north - ends[edge + 1]!) / height);
    this.members.push(edge);
  }

  /** Its two parts follow it. They are parted at the middle of its wider end. */
  private addBundle(from: number, to: number): void {
    const [southWest, southEast] = this.extentOf(from, to, 0);
    const [northWest, northEast] = this.extentOf(from, to, 1);
    const at = this.bundles.push(from, to, 0, southWest, southEast, northWest, northEast) - BUNDLE_LENGTH;
    const isSouthWider = southEast - southWest > northEast - northWest;
    const [west, east] = isSouthWider ? [southWest, southEast] : [northWest, northEast];
    if (to - from > FEW_EDGES && east - west > MARGIN_DEGREES) {
      const middle = this.partition(from, to, isSouthWider ? 0 : 1, (west + east) / 2);
      this.addBundle(from, middle);
      this.addBundle(middle, to);
    }
    this.bundles[at + END] = this.bundles.length;
  }

  private extentOf(from: number, to: number, end: 0 | 1): [west: number, east: number] {
    let [west, east] = [Infinity, -Infinity];
    for (let at = from; at < to; at++) {
      const lng = this.crossings[this.members[at]! + end]!;
      if (lng < west) west = lng;
      if (lng > east) east = lng;
    }
    return [west, east];
  }

  /** Moves the members that are west of `lng` to the front, and says where the others begin. */
  private partition(from: number, to: number, end: 0 | 1, lng: number): number {
    const { members, crossings } = this;
    let middle = from;
    for (let at = from; at < to; at++) {
      const edge = members[at]!;
      if (crossings[edge + end]! >= lng) continue;
      members[at] = members[middle]!;
      members[middle++] = edge;
    }
    return middle;
  }
}

function endsOf(rings: Polygon): Float64Array {
  const ends = new Float64Array(4 * rings.reduce((sum, ring) => sum + ring.length - 1, 0));
  let edge = 0;
  for (const ring of rings) {
    for (let at = 1; at < ring.length; at++, edge += 4) {
      const isNorthward = ring[at - 1]![1] <= ring[at]![1];
      const [south, north] = [ring[isNorthward ? at - 1 : at]!, ring[isNorthward ? at : at - 1]!];
      ends[edge] = south[0];
      ends[edge + 1] = south[1];
      ends[edge + 2] = north[0];
      ends[edge + 3] = north[1];
    }
  }
  return ends;
}

/** Each once, from south to north. */
function latitudesOf(ends: Float64Array): Float64Array {
  const lats = new Float64Array(ends.length / 2);
  for (let at = 0; at < lats.length; at++) lats[at] = ends[2 * at + 1]!;
  let count = 0;
  for (const lat of lats.sort()) if (lat !== lats[count - 1]) lats[count++] = lat;
  return lats.subarray(0, count);
}

function between(from: number, to: number, share: number): number {
  return from + share * (to - from);
}
