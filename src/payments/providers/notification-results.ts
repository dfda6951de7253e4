import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';

export const PROVIDERS = ['stripe', 'wechat', 'alipay'] as const;

/** `ignored` is genuine, but about no money of ours, and `test_money` was not for a test sale. `probe` is WeChat Pay's own test with a wrong signature. */
export const NOTIFICATION_RESULTS = ['accepted', 'ignored', 'test_money', 'rejected', 'probe', 'failed'] as const;

export type Provider = (typeof PROVIDERS)[number];
export type NotificationResult = (typeof NOTIFICATION_RESULTS)[number];

@Injectable()
export class NotificationResults extends EventEmitter<{
  notified: [provider: Provider, result: NotificationResult];
}> {}
