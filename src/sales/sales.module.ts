import { Module } from '@nestjs/common';
import { RegionsModule } from '../regions/regions.module.js';
import { AdminSalesController } from './admin-sales.controller.js';
import { AdminStockController } from './admin-stock.controller.js';
import { ImportController } from './import/import.controller.js';
import { PublicSalesController } from './public-sales.controller.js';
import { SaleEditor } from './sale-editor.js';
import { Sales } from './sales.js';
import { StoredSales } from './stored-sales.js';

@Module({
  imports: [RegionsModule],
  controllers: [PublicSalesController, AdminSalesController, AdminStockController, ImportController],
  providers: [Sales, StoredSales, SaleEditor],
  exports: [Sales, StoredSales, SaleEditor],
})
export class SalesModule {}
