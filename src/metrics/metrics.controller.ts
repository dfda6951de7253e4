import { Controller, Get, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { AggregatorRegistry } from 'prom-client';
import { AdminRoutes, NeedsRole } from '../auth/admin.guard.js';
import { Operation } from '../http/operation.js';
import { text } from '../http/schemas.js';
import { DeploymentMetrics } from './deployment-metrics.js';
import { ProcessMetrics } from './process-metrics.js';

@ApiTags('Admin: reports')
@AdminRoutes()
@Controller()
export class MetricsController {
  constructor(
    private readonly deployment: DeploymentMetrics,
    private readonly processes: ProcessMetrics,
  ) {}

  @Get('metrics')
  @NeedsRole('monitor')
  @Operation({ id: 'getMetrics', summary: 'Metrics for Prometheus', mediaType: 'text/plain', reply: text })
  async metrics(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    const [ofDeployment, ofRooms, ofProcesses] = await Promise.all([
      this.deployment.read(),
      this.deployment.readRooms(),
      this.processes.ofAllProcesses(),
    ]);
    const registry = AggregatorRegistry.aggregate([ofDeployment, ofRooms, ...ofProcesses]);
    void reply.header('content-type', registry.contentType);
    return registry.metrics();
  }
}
