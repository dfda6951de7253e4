import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { MoreThan, Repository } from 'typeorm';
import type { Location } from '../client/resources.js';
import { Database } from '../database/database.js';
import { TableMirror } from '../database/table-mirror.js';
import { newestFirst, type Page, type PageQuery } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { RedisClock } from '../redis/redis-clock.js';
import { isoTime } from '../runtime/iso-time.js';
import { Log } from '../runtime/log.js';
import { Slots } from '../runtime/slots.js';
import { shapeOf } from './geojson.js';
import { boxed, type BoxedPolygon, type Polygon, RegionIndex } from './region-index.js';
import { RegionUse } from './region-use.js';
import { Region } from './region.entity.js';

export const MAX_POSITIONS = 1_000_000;

const MAX_GEOJSON_BYTES = 5 * 1024 * 1024;
const MAX_LEFT_OUT = 100;
const NO_REGION = Problem.notFound('region');

export interface RegionSummary {
  id: string;
  polygons: number;
  positions: number;
  updatedAt: string;
}

/** The areas that sales can be limited to. MySQL is the record, and every process holds an index of them. */
@Injectable()
export class Regions implements OnModuleInit, OnApplicationShutdown {
  private index = RegionIndex.EMPTY;
  readonly mirror: TableMirror<BoxedPolygon[]>;
  /** They may wait for a sale's change, and must leave it connections to finish with. */
  private readonly changes = new Slots(4);

  constructor(
    @InjectRepository(Region) private readonly regions: Repository<Region>,
    database: Database,
    private readonly clock: RedisClock,
    private readonly use: RegionUse,
    log: Log,
  ) {
    this.mirror = new TableMirror(
      {
        name: 'regions',
        column: 'polygons',
        maxSize: MAX_POSITIONS,
        parse: (stored) => (JSON.parse(stored) as Polygon[]).map(boxed),
        onChange: async (regions) => {
          this.index = await RegionIndex.build(regions, () => this.mirror.signal.report());
        },
      },
      database,
      log,
    );
  }

  onModuleInit(): Promise<void> {
    return this.mirror.signal.start();
  }

  onApplicationShutdown(): Promise<void> {
    return this.mirror.signal.stop();
  }

  containsAny(regionIds: string[], location: Location): boolean {
    return this.index.containsAny(regionIds, location);
  }

  at(location: Location): string[] {
    return this.index.regionsAt(location);
  }

  /** A corner, which counts as inside. */
  async pointIn(id: string): Promise<Location> {
    const [lng, lat] = (JSON.parse(await this.stored(id, 'polygons')) as Polygon[])[0]![0]![0]!;
    return { lat, lng };
  }

  /** Resolves to the region as `geojsonOf` gives it. */
  async put(id: string, body: unknown): Promise<string> {
    const { polygons, positions, leftOut } = shapeOf(body);
    // Undefined removes what a region that was read and is sent back said of an earlier file.
    const leftOutCount = leftOut.length || undefined;
    const geojson = serialized({
      ...(body as object),
      id,
      leftOut: leftOutCount && leftOut.slice(0, MAX_LEFT_OUT),
      leftOutCount,
    });
    const columns = {
      polygon_count: polygons.length,
      polygons: JSON.stringify(polygons),
      geojson,
      updated_at: this.clock.nowMs(),
    };
    const row = { size: positions, columns };
    if (await this.changes.run(() => this.mirror.change(id, () => Promise.resolve(row)))) return geojson;
    throw new Problem(
      'invalid_state',
      `All regions together may have ${MAX_POSITIONS} positions. Delete or simplify some first.`,
    );
  }

  /** The GeoJSON that was sent, with the region's `id`. */
  geojsonOf(id: string): Promise<string> {
    return this.stored(id, 'geojson');
  }

  async remove(id: string): Promise<void> {
    await this.changes.run(() =>
      this.mirror.change(id, async (sql, exists) => {
        if (!exists) throw NO_REGION;
        await this.use.requireUnused(sql, id);
        return { size: 0, columns: {} };
      }),
    );
  }

  async list(query: PageQuery): Promise<Page<RegionSummary>> {
    return newestFirst(this.regions, 'version', query, summaryOf, { size: MoreThan(0) });
  }

  private async stored(id: string, column: 'polygons' | 'geojson'): Promise<string> {
    const region = await this.regions.findOne({
      select: { id: true, [column]: true },
      where: { id, size: MoreThan(0) },
    });
    if (!region) throw NO_REGION;
    return region[column]!;
  }
}

/** GeoJSON may carry any properties, so nothing else has bounded their size once written out. */
function serialized(geojson: object): string {
  const text = JSON.stringify(geojson);
  if (Buffer.byteLength(text) > MAX_GEOJSON_BYTES) throw new Problem('too_large', 'A region may take 5 MiB.');
  return text;
}

function summaryOf({ id, size, polygonCount, updatedAt }: Region): RegionSummary {
  return { id, polygons: polygonCount!, positions: size, updatedAt: isoTime(updatedAt!) };
}
