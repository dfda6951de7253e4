import { Module } from '@nestjs/common';
import { APP_INTERCEPTOR } from '@nestjs/core';
import { IdsModule } from '../../ids/ids.module.js';
import { ActivityLog } from './activity-log.js';
import { ActivityInterceptor } from './activity.interceptor.js';
import { AdminKeys } from './admin-keys.js';
import { KeyRing } from './key-ring.js';
import { KeysController } from './keys.controller.js';
import { RequestActivity } from './request-activity.js';

@Module({
  imports: [IdsModule],
  controllers: [KeysController],
  providers: [
    KeyRing,
    AdminKeys,
    ActivityLog,
    RequestActivity,
    { provide: APP_INTERCEPTOR, useClass: ActivityInterceptor },
  ],
  exports: [RequestActivity],
})
export class KeysModule {}
