import { Controller, Post, Req, Res } from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AdminRoutes } from '../../auth/admin.guard.js';
import { ChoiceField, NameField } from '../../http/validation/fields.js';
import { Operation } from '../../http/operation.js';
import { BodyBytes, IfMatch, QueryOf, SaleId } from '../../http/request.js';
import { noteActivity } from '../../auth/admin-keys/activity-details.js';
import { Slots } from '../../runtime/slots.js';
import { SaleEditor } from '../sale-editor.js';
import { refuseStale, saleEtag } from '../sale-etag.js';
import type { FieldName } from '../sale-rules.js';
import type { SaleState } from '../sale-state.js';
import { Sales } from '../sales.js';
import { COLUMN_OF, fieldAt } from './columns.js';
import { type ImportResult, importResult, RESULT_SCHEMA } from './import-result.js';
import type { FileOptions } from './item-file.js';

const READ_AT_ONCE = 2;
const MAX_WAITING = 30;

class ImportQuery {
  @ChoiceField(['true', 'false'], { optional: true, description: 'If true, checks the file and changes nothing.' })
  dryRun?: string;

  @NameField(40, {
    optional: true,
    description: "A CSV's encoding, such as `gb18030`. Default: `utf-8`. A byte order mark overrules it.",
  })
  charset?: string;

  @NameField(64, { optional: true, description: 'The IANA zone of times that have none, such as `Asia/Shanghai`.' })
  timeZone?: string;
}

@ApiTags('Admin: sales')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId')
export class ImportController {
  private readonly slots = new Slots(READ_AT_ONCE, MAX_WAITING);

  constructor(
    private readonly sales: Sales,
    private readonly editor: SaleEditor,
  ) {}

  @Post('items/import')
  @ApiConsumes('application/octet-stream')
  @ApiBody({ schema: { type: 'string', format: 'binary' }, description: 'A CSV or xlsx file, under any Content-Type.' })
  @Operation({
    id: 'importItems',
    summary: "Adds or changes items from a file. Each row acts as its item's PUT: all of them, or none",
    description:
      'The columns are `sku`, `title`, `price` (in major units), `stock`, `limit`, `group`, `variant`, `stock of`, `starts at` and `ends at`, in English or Chinese.',
    reply: RESULT_SCHEMA,
    refusals: ['invalid_state', 'stale'],
  })
  async importItems(
    @SaleId() saleId: string,
    @QueryOf(ImportQuery) { dryRun, ...options }: ImportQuery,
    @BodyBytes() file: Buffer,
    @IfMatch() ifMatch: string | undefined,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<ImportResult> {
    const isDryRun = dryRun === 'true';
    noteActivity(request, isDryRun ? 'unchanged' : {});
    const state = await this.sales.get(saleId);
    refuseStale(state, ifMatch);
    const result = await this.apply(state, file, options, isDryRun, ifMatch);
    if (isDryRun) void reply.header('etag', saleEtag(state));
    const items = [...new Set([...result.added, ...result.changes.map(({ sku }) => sku)])];
    if (!isDryRun) noteActivity(request, items.length > 0 ? { items } : 'unchanged');
    return result;
  }

  private async apply(
    { id: saleId, sale, items }: SaleState,
    bytes: Buffer,
    options: FileOptions,
    isDryRun: boolean,
    ifMatch: string | undefined,
  ): Promise<ImportResult> {
    const { currency, startsAt, endsAt, groups } = sale;
    const [groupIds, skus] = [groups.map(({ id }) => id), new Set(items.map(({ sku }) => sku))];
    const { readItemFile } = await import('./item-file.js');
    const file = await this.slots.run(() =>
      readItemFile(bytes, { currency, startsAt, endsAt, groupIds, skus }, options),
    );
    const fieldName: FieldName = (index, field) => fieldAt(file.rowNumbers[index]!, COLUMN_OF[field]);
    // The file may have waited for its turn, so the sale is read again.
    const [present, changed] = await Promise.all([
      this.sales.get(saleId),
      this.editor.previewItems(saleId, file.changes, fieldName),
    ]);
    if (!isDryRun) await this.editor.putItems(saleId, file.changes, fieldName, ifMatch);
    return importResult(file, present.items, changed);
  }
}
