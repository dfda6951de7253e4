import { Controller, Delete, Get, Put, Res } from '@nestjs/common';
import { ApiBody, ApiQuery, ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { AdminRoutes } from '../auth/admin.guard.js';
import { type CrowdCall, CrowdRoute } from '../http/crowd/crowd-route.js';
import { Operation } from '../http/operation.js';
import { type Page, PageQuery } from '../http/paging.js';
import { BodyBytes, QueryOf, SlugParam } from '../http/request.js';
import { JSON_TYPE, sendJson } from '../http/server/json-reply.js';
import { Problem } from '../http/problems/problem.js';
import * as schema from '../http/schemas.js';
import { MAX_REGION_POSITIONS, REGION_TYPES } from './geojson.js';
import { parseJsonFile } from './json-file.js';
import { MAX_POSITIONS, Regions, type RegionSummary } from './regions.js';

const LIMITS = { lat: 90, lng: 180 };
const DECIMAL = /^-?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i;

type Axis = keyof typeof LIMITS;

function DegreesQuery(name: Axis): MethodDecorator {
  return ApiQuery({ name, required: true, schema: { type: 'number', minimum: -LIMITS[name], maximum: LIMITS[name] } });
}

@ApiTags('Regions')
@Controller('v1/regions')
export class RegionsController {
  constructor(private readonly regions: Regions) {}

  @Get()
  @CrowdRoute()
  @DegreesQuery('lat')
  @DegreesQuery('lng')
  @Operation({
    id: 'findRegions',
    summary: 'All the regions that hold a point, by id, in one page',
    reply: schema.pageSchema(schema.object({ id: schema.text })),
    refusals: ['invalid_request'],
  })
  find({ request, reply }: CrowdCall): void {
    const query = request.query as Record<Axis, unknown>;
    const lat = degreesOf(query, 'lat');
    const lng = degreesOf(query, 'lng');
    if (lat === undefined || lng === undefined) return refusalOf(query).send(reply);
    sendJson(reply, 200, { data: this.regions.at({ lat, lng }).map((id) => ({ id })), nextCursor: null });
  }
}

function degreesOf(query: Record<Axis, unknown>, axis: Axis): number | undefined {
  const text = query[axis];
  const degrees = typeof text === 'string' && DECIMAL.test(text) ? Number(text) : NaN;
  return Math.abs(degrees) <= LIMITS[axis] ? degrees : undefined;
}

function refusalOf(query: Record<Axis, unknown>): Problem {
  return Problem.invalid(
    (['lat', 'lng'] as const)
      .filter((axis) => degreesOf(query, axis) === undefined)
      .map((axis) => ({
        field: axis,
        message: `must be a number from ${-LIMITS[axis]} to ${LIMITS[axis]}`,
        code: 'number_range',
        params: { min: -LIMITS[axis], max: LIMITS[axis] },
      })),
  );
}

const TYPE = schema.choice(REGION_TYPES);
const LEFT_OUT = {
  ...schema.listOf(
    schema.object({ path: schema.text, type: schema.nullable(schema.text), name: schema.text }, ['name']),
  ),
  description: 'The first 100 points, lines and features without a geometry, which are no part of the region.',
};
const GEOJSON_SCHEMA = schema.named('GeoJson', { ...schema.object({ type: TYPE }), additionalProperties: true });
const REGION_SCHEMA = schema.named('Region', {
  ...schema.object({ id: schema.text, type: TYPE, leftOut: LEFT_OUT, leftOutCount: schema.integer }, [
    'leftOut',
    'leftOutCount',
  ]),
  additionalProperties: true,
  description: "The GeoJSON that was sent, with the region's `id`.",
});
const SUMMARY_SCHEMA = schema.named(
  'RegionSummary',
  schema.object({ id: schema.text, polygons: schema.integer, positions: schema.integer, updatedAt: schema.time }),
);

const RegionId = (): ParameterDecorator => SlugParam('id', 'region');

@ApiTags('Admin: regions')
@AdminRoutes()
@Controller('v1/admin/regions')
export class AdminRegionsController {
  constructor(private readonly regions: Regions) {}

  @Put(':id')
  @ApiBody({ schema: GEOJSON_SCHEMA })
  @Operation({
    id: 'putRegion',
    summary: 'Adds or replaces a region, on every instance',
    description: `Positions are \`[longitude, latitude]\`. A region may have ${MAX_REGION_POSITIONS}, and all together ${MAX_POSITIONS}.`,
    reply: REGION_SCHEMA,
    refusals: ['invalid_state'],
  })
  async put(@RegionId() id: string, @BodyBytes() body: Buffer, @Res() reply: FastifyReply): Promise<void> {
    const geojson = await this.regions.put(id, await parseJsonFile(body));
    void reply.type(JSON_TYPE).send(geojson);
  }

  @Get(':id')
  @Operation({ id: 'getRegion', summary: 'A region, as GeoJSON', reply: REGION_SCHEMA })
  async one(@RegionId() id: string, @Res() reply: FastifyReply): Promise<void> {
    const geojson = await this.regions.geojsonOf(id);
    void reply.type(JSON_TYPE).send(geojson);
  }

  @Delete(':id')
  @Operation({
    id: 'deleteRegion',
    summary: 'Deletes a region that no open sale uses',
    status: 204,
    refusals: ['invalid_state'],
  })
  remove(@RegionId() id: string): Promise<void> {
    return this.regions.remove(id);
  }

  @Get()
  @Operation({ id: 'listRegions', summary: 'Regions, last changed first', reply: schema.pageSchema(SUMMARY_SCHEMA) })
  list(@QueryOf(PageQuery) query: PageQuery): Promise<Page<RegionSummary>> {
    return this.regions.list(query);
  }
}
