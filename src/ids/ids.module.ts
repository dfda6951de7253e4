import { Module } from '@nestjs/common';
import { Ids } from './ids.js';

@Module({ providers: [Ids], exports: [Ids] })
export class IdsModule {}
