import { Injectable } from '@nestjs/common';
import { Settings } from '../config/settings.js';
import { RedisConnection, type ScriptArgument } from '../redis/redis-connection.js';
import type { Script } from '../redis/script.js';
import { KEY_NAMES, type KeyName, saleKey } from './records/sale-keys.js';
import type { Position } from './ledger-rows.js';

/** What a script behind the fence answers. */
export interface Answer extends Position {
  saleId: string;
  /** MySQL has every change up to this one. */
  flushedSeq: number;
  flushedMark: string;
  /** Of the changes after those. */
  backlogBytes: number;
  /** How many changes this call made. */
  changeCount: number;
  /** The mark of the entry before them. */
  afterMark: string;
  nowMs: number;
  /** 0 unless a test has moved the sale's clock. */
  clockOffsetMs: number;
  values: string[];
}

/** Runs scripts on a sale's keys. */
@Injectable()
export class SaleStore {
  private readonly prefix: string;

  constructor(
    private readonly redis: RedisConnection,
    settings: Settings,
  ) {
    this.prefix = settings.redisPrefix;
  }

  key(saleId: string, name: KeyName): string {
    return saleKey(this.prefix, saleId, name);
  }

  /** For scripts that stand before the fence. */
  call(saleId: string, script: Script, args: ScriptArgument[], redis = this.redis): Promise<unknown> {
    const keys = KEY_NAMES.map((name) => this.key(saleId, name));
    return redis.run(script, keys, args);
  }

  /** `unverified` if the fence refused, and `closed` if the sale's last change has been made. */
  async ask(saleId: string, script: Script, args: ScriptArgument[] = []): Promise<Answer | 'unverified' | 'closed'> {
    const reply = (await this.call(saleId, script, args)) as [string, ...string[]] | 'unverified' | 'closed';
    if (typeof reply === 'string') return reply;
    const [header, ...values] = reply;
    const fields = header.split('\t');
    const [epoch = 0, seq = 0, flushedSeq = 0, changeCount = 0, nowMs = 0, backlogBytes = 0] = fields
      .slice(0, 6)
      .map(Number);
    const [mark = '', flushedMark = '', afterMark = '', clockOffset] = fields.slice(6);
    return {
      saleId,
      epoch,
      seq,
      mark,
      flushedSeq,
      flushedMark,
      backlogBytes,
      changeCount,
      afterMark,
      nowMs,
      clockOffsetMs: Number(clockOffset),
      values,
    };
  }
}
