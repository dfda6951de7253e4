import { Module } from '@nestjs/common';
import { AdminBansController } from './admin-bans.controller.js';
import { Bans } from './bans.js';

@Module({ controllers: [AdminBansController], providers: [Bans], exports: [Bans] })
export class BansModule {}
