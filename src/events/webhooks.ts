import { randomBytes } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { Repository } from 'typeorm';
import type { Webhook as ApiWebhook } from '../client/resources.js';
import { Database } from '../database/database.js';
import { newestFirst, type Page, type PageQuery } from '../http/paging.js';
import { Problem } from '../http/problems/problem.js';
import { Ids } from '../ids/ids.js';
import { lastEventId } from '../ledger/flush/event-log.js';
import { isoTime } from '../runtime/iso-time.js';
import { Webhook } from './webhook.entity.js';

export const MAX_WEBHOOKS = 100;
const DELETE_TIMEOUT_MS = 120_000;

type WebhookOptions = Pick<Webhook, 'url' | 'types' | 'concurrency' | 'test'>;

export type WebhookView = ApiWebhook;

/** The shop's endpoints. */
@Injectable()
export class Webhooks {
  constructor(
    @InjectRepository(Webhook) private readonly webhooks: Repository<Webhook>,
    private readonly database: Database,
    private readonly ids: Ids,
  ) {}

  /** It gets the events from now on. */
  async create(
    options: WebhookOptions,
    retryKey?: string,
  ): Promise<{ webhook: WebhookView & { secret: string }; isReplay: boolean }> {
    const id = this.ids.next();
    const secret = `whsec_${randomBytes(32).toString('base64')}`;
    const createdAt = Date.now();
    return this.database.withLock('webhooks', 3, async (sql) => {
      const earlier = retryKey === undefined ? null : await sql.manager.findOneBy(Webhook, { retryKey });
      if (earlier) {
        if (!isDeepStrictEqual(comparable(earlier), comparable(options))) {
          throw new Problem('idempotency_conflict', 'This Idempotency-Key was used for another webhook.').coded(
            'webhook_request_reused',
          );
        }
        return { webhook: { ...viewOf(earlier), secret: earlier.secret }, isReplay: true };
      }
      if ((await sql.manager.count(Webhook)) >= MAX_WEBHOOKS) {
        throw new Problem('invalid_state', `There can be at most ${MAX_WEBHOOKS} webhooks.`).coded(
          'too_many_webhooks',
          { max: MAX_WEBHOOKS },
        );
      }
      const webhook = { id, ...options, secret, active: true, createdAt, retryKey: retryKey ?? null };
      await sql.manager.insert(Webhook, { ...webhook, queuedEventId: await lastEventId(sql) });
      return { webhook: { ...viewOf(webhook), secret }, isReplay: false };
    });
  }

  async list(query: PageQuery): Promise<Page<WebhookView>> {
    return newestFirst(this.webhooks, 'id', query, viewOf);
  }

  find(id: string): Promise<Webhook | null> {
    return this.webhooks.findOneBy({ id });
  }

  async setActive(id: string, active: boolean): Promise<void> {
    await this.webhooks.update({ id }, { active });
  }

  /** False if there is none. */
  delete(id: string): Promise<boolean> {
    return this.database.transaction(async (sql) => {
      const { affected } = await sql.manager.delete(Webhook, { id });
      await sql.execute('DELETE FROM webhook_deliveries WHERE webhook_id = ?', [BigInt(id)], DELETE_TIMEOUT_MS);
      return affected === 1;
    });
  }
}

function comparable({ url, types, concurrency, test }: WebhookOptions): unknown[] {
  return [url, types?.toSorted(), concurrency, test];
}

function viewOf(webhook: Pick<Webhook, keyof WebhookView>): WebhookView {
  const { id, url, types, concurrency, test, active, createdAt } = webhook;
  return { id, url, types, concurrency, test, active, createdAt: isoTime(createdAt) };
}
