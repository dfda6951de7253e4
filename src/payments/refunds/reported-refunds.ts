import { Injectable, type OnApplicationBootstrap, type OnApplicationShutdown } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import { Settings } from '../../config/settings.js';
import { Ids } from '../../ids/ids.js';
import { UpgradeUnfinished } from '../../ledger/formats.js';
import { Log } from '../../runtime/log.js';
import { Repeater } from '../../runtime/repeater.js';
import { Payments } from '../payments.js';
import { PostponedRefund } from './postponed-refund.entity.js';
import { Refunds } from './refunds.js';

const RETRY_EVERY_MS = 3000;
const RETRIES_AT_ONCE = 200;

/** Applies the stored reports of a reference: at once, or else as soon as no process of an older release can be alive. */
@Injectable()
export class ReportedRefunds implements OnApplicationBootstrap, OnApplicationShutdown {
  private readonly retrying: Repeater;

  constructor(
    private readonly payments: Payments,
    private readonly refunds: Refunds,
    @InjectRepository(PostponedRefund) private readonly postponed: Repository<PostponedRefund>,
    private readonly ids: Ids,
    private readonly settings: Settings,
    private readonly log: Log,
  ) {
    this.retrying = new Repeater('postponed refunds', RETRY_EVERY_MS, log, () => this.retry());
  }

  onApplicationBootstrap(): void {
    if (this.settings.runsJobs) this.retrying.start();
  }

  onApplicationShutdown(): Promise<void> {
    return this.retrying.stop();
  }

  async apply(provider: string, reference: string): Promise<void> {
    try {
      await this.follow(provider, reference);
    } catch (error) {
      if (!(error instanceof UpgradeUnfinished)) throw error;
      await this.postponed.insert({ id: this.ids.next(), provider, reference });
    }
  }

  private async follow(provider: string, reference: string): Promise<void> {
    for (const { id } of await this.payments.withReference(provider, reference)) await this.refunds.followReports(id);
  }

  private async retry(): Promise<void> {
    for (const { id, provider, reference } of await this.postponed.find({
      order: { id: 'ASC' },
      take: RETRIES_AT_ONCE,
    })) {
      try {
        await this.follow(provider, reference);
        await this.postponed.delete({ id });
      } catch (error) {
        if (error instanceof UpgradeUnfinished) return;
        this.log.fault('a postponed refund', error);
      }
    }
  }
}
