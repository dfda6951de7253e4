import { Module } from '@nestjs/common';
import { RehearsalModule } from '../rehearsal/rehearsal.module.js';
import { SalesModule } from '../sales/sales.module.js';
import { DemoController } from './demo.controller.js';

@Module({ imports: [SalesModule, RehearsalModule], controllers: [DemoController] })
export class DemoModule {}
