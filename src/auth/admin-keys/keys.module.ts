import { Module } from '@nestjs/common';
import { APP_INTERCEPTOR } from '@nestjs/core';
import { ActivityLog } from './activity-log.js';
import { ActivityInterceptor } from './activity.interceptor.js';
import { AdminKeys } from './admin-keys.js';
import { KeyRing } from './key-ring.js';
import { KeysController } from './keys.controller.js';

@Module({
  controllers: [KeysController],
  providers: [KeyRing, AdminKeys, ActivityLog, { provide: APP_INTERCEPTOR, useClass: ActivityInterceptor }],
  exports: [ActivityLog],
})
export class KeysModule {}
