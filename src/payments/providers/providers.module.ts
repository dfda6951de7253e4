import { Module } from '@nestjs/common';
import { Settings } from '../../config/settings.js';
import { PaymentsModule } from '../payments.module.js';
import { alipayReader } from './alipay.js';
import { NotificationsController, READERS, type Readers } from './notifications.controller.js';
import { stripeReader } from './stripe.js';
import { wechatReader } from './wechat.js';

async function readersFor(settings: Settings): Promise<Readers> {
  const environment = settings.servesApi ? settings.environment : {};
  return {
    stripe: await stripeReader(environment),
    wechat: wechatReader(environment),
    alipay: await alipayReader(environment),
  };
}

@Module({
  imports: [PaymentsModule],
  controllers: [NotificationsController],
  providers: [{ provide: READERS, useFactory: readersFor, inject: [Settings] }],
})
export class ProvidersModule {}
