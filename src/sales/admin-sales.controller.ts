import { Controller, Delete, Get, Patch, Post, Put, Req, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { AdminRoutes } from '../auth/admin.guard.js';
import { type AdminCaller, includesRole } from '../http/caller.js';
import { MAX_SKU_LENGTH } from '../http/validation/formats.js';
import { markReplayed } from '../http/server/json-reply.js';
import { Operation } from '../http/operation.js';
import type { Page } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { IfMatch, JsonBody, NameParam, QueryOf, SaleId } from '../http/request.js';
import { pageSchema } from '../http/schemas.js';
import { type EditedSale, SaleEditor } from './sale-editor.js';
import { saleEtag } from './sale-etag.js';
import { type Reader, SALE_SCHEMA, type SaleView, saleView } from './sale-view.js';
import { ItemEdit, NewSale, SaleEdit, SalesQuery } from './sale.dto.js';
import { Sales } from './sales.js';
import { StoredSales } from './stored-sales.js';

const Sku = (): ParameterDecorator => NameParam('sku', 'item', MAX_SKU_LENGTH);

function readerOf({ caller }: FastifyRequest): Reader {
  return includesRole((caller as AdminCaller).role, 'operator') ? 'operator' : 'viewer';
}

function editedView(state: EditedSale, reply: FastifyReply): SaleView {
  markReplayed(reply, state.isUnchanged);
  return saleView(state, 'operator');
}

@ApiTags('Admin: sales')
@AdminRoutes()
@Controller('v1/admin/sales')
export class AdminSalesController {
  constructor(
    private readonly sales: Sales,
    private readonly stored: StoredSales,
    private readonly editor: SaleEditor,
  ) {}

  @Post()
  @Operation({
    id: 'createSale',
    summary: 'Creates a sale, ready on every instance',
    status: 201,
    reply: SALE_SCHEMA,
    refusals: ['already_exists', 'invalid_state'],
  })
  async create(
    @JsonBody(NewSale) request: NewSale,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SaleView> {
    const state = await this.editor.create(request);
    void reply.header('location', `/v1/admin/sales/${state.id}`);
    return saleView(state, 'operator');
  }

  @Get()
  @Operation({ id: 'listAllSales', summary: 'Sales, newest first', reply: pageSchema(SALE_SCHEMA) })
  async list(@QueryOf(SalesQuery) query: SalesQuery, @Req() request: FastifyRequest): Promise<Page<SaleView>> {
    const { data, nextCursor } = await this.stored.newestFirst(query);
    return { data: data.map((state) => saleView(state, readerOf(request))), nextCursor };
  }

  @Get(':saleId')
  @Operation({ id: 'getAnySale', summary: 'A sale as it is now', reply: SALE_SCHEMA })
  async one(
    @SaleId() saleId: string,
    @Req() request: FastifyRequest,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SaleView> {
    const state = await this.sales.get(saleId);
    void reply.header('etag', saleEtag(state));
    return saleView(state, readerOf(request));
  }

  @Patch(':saleId')
  @Operation({
    id: 'updateSale',
    summary: 'Changes the fields given',
    reply: SALE_SCHEMA,
    refusals: ['invalid_state', 'stale'],
  })
  async change(
    @SaleId() saleId: string,
    @JsonBody(SaleEdit) request: SaleEdit,
    @IfMatch() ifMatch: string | undefined,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SaleView> {
    return editedView(await this.editor.change(saleId, request, ifMatch), reply);
  }

  @Put(':saleId/items/:sku')
  @Operation({
    id: 'putItem',
    summary: 'Adds an item, or changes the fields given',
    reply: SALE_SCHEMA,
    refusals: ['invalid_state', 'stale'],
  })
  async putItem(
    @SaleId() saleId: string,
    @Sku() sku: string,
    @JsonBody(ItemEdit) request: ItemEdit,
    @IfMatch() ifMatch: string | undefined,
    @Res({ passthrough: true }) reply: FastifyReply,
  ): Promise<SaleView> {
    if ((request.sku ?? sku) !== sku) throw Problem.invalidField('sku', 'must be the SKU of the path', 'path_sku');
    const state = await this.editor.putItems(saleId, [{ ...request, sku }], (_index, field) => field, ifMatch);
    return editedView(state, reply);
  }

  @Delete(':saleId/items/:sku')
  @Operation({
    id: 'deleteItem',
    summary: 'Deletes an item that never had an order',
    status: 204,
    refusals: ['invalid_state', 'stale'],
  })
  removeItem(@SaleId() saleId: string, @Sku() sku: string, @IfMatch() ifMatch: string | undefined): Promise<void> {
    return this.editor.removeItem(saleId, sku, ifMatch);
  }

  @Post(':saleId/pause')
  @Operation({
    id: 'pauseSale',
    summary: 'Stops purchases on every instance',
    reply: SALE_SCHEMA,
    refusals: ['invalid_state'],
  })
  async pause(@SaleId() saleId: string, @Res({ passthrough: true }) reply: FastifyReply): Promise<SaleView> {
    return editedView(await this.editor.setPaused(saleId, true), reply);
  }

  @Post(':saleId/resume')
  @Operation({ id: 'resumeSale', summary: 'Undoes a pause', reply: SALE_SCHEMA, refusals: ['invalid_state'] })
  async resume(@SaleId() saleId: string, @Res({ passthrough: true }) reply: FastifyReply): Promise<SaleView> {
    return editedView(await this.editor.setPaused(saleId, false), reply);
  }

  @Post(':saleId/end')
  @Operation({ id: 'endSale', summary: 'Ends a sale for good. Unpaid orders can still be paid', reply: SALE_SCHEMA })
  async end(@SaleId() saleId: string, @Res({ passthrough: true }) reply: FastifyReply): Promise<SaleView> {
    return editedView(await this.editor.end(saleId), reply);
  }
}
