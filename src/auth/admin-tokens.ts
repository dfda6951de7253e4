import { createHash, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { required, Settings } from '../config/settings.js';
import type { AdminCaller } from '../http/caller.js';

export type KeyLookup = (token: string) => Promise<AdminCaller | undefined>;

const OWNER: AdminCaller = { kind: 'admin', role: 'owner', keyId: null, name: 'ADMIN_TOKEN' };

const digestOf = (token: string): Buffer => createHash('sha256').update(token).digest();

/** Knows `ADMIN_TOKEN`, which works without MySQL, and asks the key store about any other token. */
@Injectable()
export class AdminTokens {
  private readonly ownerDigest?: Buffer;
  private findKey?: KeyLookup;

  constructor({ adminToken, servesApi }: Settings) {
    const token = servesApi ? required(adminToken, 'ADMIN_TOKEN') : adminToken;
    if (token !== undefined) this.ownerDigest = digestOf(token);
  }

  acceptKeys(findKey: KeyLookup): void {
    this.findKey = findKey;
  }

  async callerOf(token: string): Promise<AdminCaller | undefined> {
    if (this.ownerDigest && timingSafeEqual(digestOf(token), this.ownerDigest)) return OWNER;
    return this.findKey?.(token);
  }
}
