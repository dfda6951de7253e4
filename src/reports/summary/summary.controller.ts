import { Controller, Get } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { AdminRoutes } from '../../auth/admin.guard.js';
import type { SaleSummary } from '../../client/summary-resources.js';
import { Operation } from '../../http/operation.js';
import { SaleId } from '../../http/request.js';
import { integer, listOf, named, nullable, object, text, time } from '../../http/schemas.js';
import { Summaries } from './summaries.js';

const SUMMARY_SCHEMA = named(
  'SaleSummary',
  object({
    buyers: { ...integer, description: 'Those who asked for a purchase, an entry or a ticket.' },
    winners: { ...integer, description: 'Those who got an order.' },
    turnedAway: { ...integer, description: 'Those who got none.' },
    lapsedWinners: { ...integer, description: 'Winners who let each of their orders expire, or cancelled it.' },
    refusals: listOf(object({ code: text, requests: integer, buyers: integer })),
    items: listOf(
      object({
        sku: text,
        wantedBy: integer,
        soldOutAt: { ...nullable(time), description: 'The first time that no unit was free.' },
      }),
    ),
    busiest: { ...listOf(object({ buyerId: text, requests: integer })), maxItems: 20 },
  }),
);

@ApiTags('Admin: reports')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId/summary')
export class SummaryController {
  constructor(private readonly summaries: Summaries) {}

  @Get()
  @Operation({
    id: 'getSaleSummary',
    summary: 'How many came to a sale, what they wanted, and why they were turned away',
    description: 'Of all instances, a few seconds ago. Counts of more than 1,024 people may be estimates.',
    reply: SUMMARY_SCHEMA,
  })
  one(@SaleId() saleId: string): Promise<SaleSummary> {
    return this.summaries.of(saleId);
  }
}
