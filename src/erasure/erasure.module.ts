import { Module } from '@nestjs/common';
import { LedgerModule } from '../ledger/ledger.module.js';
import { SalesModule } from '../sales/sales.module.js';
import { BuyerErasure } from './buyer-erasure.js';
import { BuyersController } from './buyers.controller.js';
import { SaleDeletionController } from './sale-deletion.controller.js';
import { SaleRemoval } from './sale-removal.js';

@Module({
  imports: [LedgerModule, SalesModule],
  controllers: [SaleDeletionController, BuyersController],
  providers: [SaleRemoval, BuyerErasure],
})
export class ErasureModule {}
