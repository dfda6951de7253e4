import { Module } from '@nestjs/common';
import { PeopleModule } from '../people/people.module.js';
import { SalesModule } from '../sales/sales.module.js';
import { BuyerErasure } from './buyer-erasure.js';
import { BuyersController } from './buyers.controller.js';
import { SaleDeletionController } from './sale-deletion.controller.js';
import { SaleRemoval } from './sale-removal.js';

@Module({
  imports: [SalesModule, PeopleModule],
  controllers: [SaleDeletionController, BuyersController],
  providers: [SaleRemoval, BuyerErasure],
})
export class ErasureModule {}
