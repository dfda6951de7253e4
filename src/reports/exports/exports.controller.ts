import { applyDecorators, Controller, Get, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { AdminRoutes } from '../../auth/admin.guard.js';
import { Operation } from '../../http/operation.js';
import { SaleId } from '../../http/request.js';
import { Exports, FORMATS } from './exports.js';

function Download(id: string, table: string, format: keyof typeof FORMATS): MethodDecorator {
  return applyDecorators(
    Get(`${table}.${format}`),
    Operation({
      id,
      summary: `A sale's ${table} as ${format === 'csv' ? 'CSV' : 'an Excel workbook'}, oldest first`,
      description: "The columns are the resource's fields, with money in major units.",
      mediaType: FORMATS[format].mediaType,
      reply: { type: 'string', format: 'binary' },
    }),
  );
}

@ApiTags('Admin: reports')
@AdminRoutes()
@Controller('v1/admin/sales/:saleId')
export class ExportsController {
  constructor(private readonly files: Exports) {}

  @Download('exportOrdersCsv', 'orders', 'csv')
  ordersCsv(@SaleId() saleId: string, @Res() reply: FastifyReply): Promise<void> {
    return this.files.send(saleId, 'orders', 'csv', reply);
  }

  @Download('exportOrdersXlsx', 'orders', 'xlsx')
  ordersXlsx(@SaleId() saleId: string, @Res() reply: FastifyReply): Promise<void> {
    return this.files.send(saleId, 'orders', 'xlsx', reply);
  }

  @Download('exportPaymentsCsv', 'payments', 'csv')
  paymentsCsv(@SaleId() saleId: string, @Res() reply: FastifyReply): Promise<void> {
    return this.files.send(saleId, 'payments', 'csv', reply);
  }

  @Download('exportPaymentsXlsx', 'payments', 'xlsx')
  paymentsXlsx(@SaleId() saleId: string, @Res() reply: FastifyReply): Promise<void> {
    return this.files.send(saleId, 'payments', 'xlsx', reply);
  }
}
