import { Controller, Get } from '@nestjs/common';
import { ApiQuery, ApiTags } from '@nestjs/swagger';
import { type CrowdCall, CrowdRoute } from '../http/crowd/crowd-route.js';
import { sendJson } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import { Problem } from '../http/problems/problem.js';
import * as schema from '../http/schemas.js';
import { Regions } from './regions.js';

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
  @CrowdRoute({ skipsQueue: true })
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
