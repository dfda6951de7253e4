import { Controller, Post, Req } from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { AdminRoutes } from '../../auth/admin.guard.js';
import { ChoiceField } from '../../http/fields.js';
import { Operation } from '../../http/operation.js';
import { BodyBytes, QueryOf, SaleId } from '../../http/request.js';
import { integer, listOf, money, named, nullable, object, text } from '../../http/schemas.js';
import { noteActivity } from '../../auth/admin-keys/activity-details.js';
import { type ImportResult, ItemImport } from './item-import.js';

const RESULT_SCHEMA = named(
  'ImportResult',
  object({
    items: {
      ...listOf(object({ sku: text, title: text, price: money, stock: integer, limitPerBuyer: nullable(integer) })),
      description: "One for each row. Where a cell is empty, the item's present value or the default.",
    },
    ignoredColumns: { ...listOf(text), description: 'Headings that mean nothing to an import.' },
  }),
);

class ImportQuery {
  @ChoiceField(['true', 'false'], { optional: true, description: 'If true, checks the file and changes nothing.' })
  dryRun?: string;
}

@ApiTags('Admin: sales')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId')
export class ImportController {
  constructor(private readonly itemImport: ItemImport) {}

  @Post('items/import')
  @ApiConsumes('application/octet-stream')
  @ApiBody({ schema: { type: 'string', format: 'binary' }, description: 'A CSV or xlsx file, under any Content-Type.' })
  @Operation({
    id: 'importItems',
    summary: "Adds or changes items from a file. Each row acts as its item's PUT: all of them, or none",
    description:
      'The columns are `sku`, `title`, `price` (in major units), `stock` and `limit`, in English or Chinese.',
    reply: RESULT_SCHEMA,
    refusals: ['invalid_state'],
  })
  async importItems(
    @SaleId() saleId: string,
    @QueryOf(ImportQuery) { dryRun }: ImportQuery,
    @BodyBytes() file: Buffer,
    @Req() request: FastifyRequest,
  ): Promise<ImportResult> {
    const isDryRun = dryRun === 'true';
    noteActivity(request, isDryRun ? 'unchanged' : {});
    const result = await this.itemImport.run(saleId, file, isDryRun);
    if (!isDryRun) noteActivity(request, { items: result.items.map(({ sku }) => sku) });
    return result;
  }
}
