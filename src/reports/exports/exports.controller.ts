import { applyDecorators, Controller, Get, Res } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import type { FastifyReply } from 'fastify';
import { AdminRoutes, NeedsRole } from '../../auth/admin.guard.js';
import { Operation } from '../../http/operation.js';
import { QueryOf, SaleId } from '../../http/request.js';
import { PaymentFilters } from '../../payments/payment.dto.js';
import { StatementFilters } from '../../payments/statement/statement.dto.js';
import { Exports, FORMATS } from './exports.js';

function Download(id: string, path: string, what: string, format: keyof typeof FORMATS): MethodDecorator {
  return applyDecorators(
    Get(`${path}.${format}`),
    Operation({
      id,
      summary: `${what} as ${format === 'csv' ? 'CSV' : 'an Excel workbook'}, oldest first`,
      description: "The columns are the resource's fields, with money in major units.",
      mediaType: FORMATS[format].mediaType,
      reply: { type: 'string', format: 'binary' },
    }),
  );
}

@ApiTags('Admin: reports')
@AdminRoutes()
@Controller('v1/admin')
export class ExportsController {
  constructor(private readonly files: Exports) {}

  @Download('exportOrdersCsv', 'sales/:saleId/orders', "A sale's orders", 'csv')
  ordersCsv(@SaleId() saleId: string, @Res() reply: FastifyReply): Promise<void> {
    return this.files.sendOfSale(saleId, 'orders', 'csv', reply);
  }

  @Download('exportOrdersXlsx', 'sales/:saleId/orders', "A sale's orders", 'xlsx')
  ordersXlsx(@SaleId() saleId: string, @Res() reply: FastifyReply): Promise<void> {
    return this.files.sendOfSale(saleId, 'orders', 'xlsx', reply);
  }

  @Download('exportPaymentsCsv', 'sales/:saleId/payments', "A sale's payments", 'csv')
  paymentsCsv(@SaleId() saleId: string, @Res() reply: FastifyReply): Promise<void> {
    return this.files.sendOfSale(saleId, 'payments', 'csv', reply);
  }

  @Download('exportPaymentsXlsx', 'sales/:saleId/payments', "A sale's payments", 'xlsx')
  paymentsXlsx(@SaleId() saleId: string, @Res() reply: FastifyReply): Promise<void> {
    return this.files.sendOfSale(saleId, 'payments', 'xlsx', reply);
  }

  @Download('exportInvitationsCsv', 'sales/:saleId/invitations', "A sale's invitations", 'csv')
  @NeedsRole('operator')
  invitationsCsv(@SaleId() saleId: string, @Res() reply: FastifyReply): Promise<void> {
    return this.files.sendOfSale(saleId, 'invitations', 'csv', reply);
  }

  @Download('exportEntriesCsv', 'sales/:saleId/entries', "A sale's entries, without `position`,", 'csv')
  entriesCsv(@SaleId() saleId: string, @Res() reply: FastifyReply): Promise<void> {
    return this.files.sendOfSale(saleId, 'entries', 'csv', reply);
  }

  @Download('exportEntriesXlsx', 'sales/:saleId/entries', "A sale's entries, without `position`,", 'xlsx')
  entriesXlsx(@SaleId() saleId: string, @Res() reply: FastifyReply): Promise<void> {
    return this.files.sendOfSale(saleId, 'entries', 'xlsx', reply);
  }

  @Download('exportAllPaymentsCsv', 'payments', 'Payments across sales', 'csv')
  allPaymentsCsv(@QueryOf(PaymentFilters) filters: PaymentFilters, @Res() reply: FastifyReply): Promise<void> {
    return this.files.sendPayments(filters, 'csv', reply);
  }

  @Download('exportAllPaymentsXlsx', 'payments', 'Payments across sales', 'xlsx')
  allPaymentsXlsx(@QueryOf(PaymentFilters) filters: PaymentFilters, @Res() reply: FastifyReply): Promise<void> {
    return this.files.sendPayments(filters, 'xlsx', reply);
  }

  @Download('exportStatementCsv', 'statement', 'Each movement of money', 'csv')
  statementCsv(@QueryOf(StatementFilters) filters: StatementFilters, @Res() reply: FastifyReply): Promise<void> {
    return this.files.sendStatement(filters, 'csv', reply);
  }

  @Download('exportStatementXlsx', 'statement', 'Each movement of money', 'xlsx')
  statementXlsx(@QueryOf(StatementFilters) filters: StatementFilters, @Res() reply: FastifyReply): Promise<void> {
    return this.files.sendStatement(filters, 'xlsx', reply);
  }
}
