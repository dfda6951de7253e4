import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { Operation } from '../http/operation.js';
import { Problem } from '../http/problems/problem.js';
import { choice, object } from '../http/schemas.js';
import { Readiness } from './readiness.js';

const OK = { status: 'ok' };
const OK_SCHEMA = object({ status: choice(['ok']) });

@ApiTags('Health')
@Controller()
export class HealthController {
  constructor(private readonly readiness: Readiness) {}

  @Get('healthz')
  @Operation({ id: 'getHealth', summary: 'Whether the process runs', reply: OK_SCHEMA })
  health(): typeof OK {
    return OK;
  }

  @Get('readyz')
  @Operation({ id: 'getReadiness', summary: 'Whether it can take purchases', reply: OK_SCHEMA })
  async ready(): Promise<typeof OK> {
    const obstacle = await this.readiness.obstacle();
    if (obstacle) throw new Problem('unavailable', obstacle, {}, 1);
    return OK;
  }
}
