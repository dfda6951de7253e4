import { createHash, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { required, Settings } from '../config/settings.js';
import type { AdminCaller } from '../http/caller.js';

export type KeyLookup = (token: string) => Promise<AdminCaller | undefined>;

const digestOf = (token: string): Buffer => createHash('sha256').update(token).digest();

/** Knows `ADMIN_TOKEN` and its secondary, which work without MySQL, and asks the key store about any other token. */
@Injectable()
export class AdminTokens {
  private readonly owners: { digest: Buffer; caller: AdminCaller }[] = [];
  private findKey?: KeyLookup;

  constructor({ adminToken, secondaryAdminToken, servesApi }: Settings) {
    if (servesApi) required(adminToken, 'ADMIN_TOKEN');
    // Each under its own name, so that the activity log shows who still uses the old one.
    for (const [name, token] of Object.entries({
      ADMIN_TOKEN: adminToken,
      ADMIN_TOKEN_SECONDARY: secondaryAdminToken,
    })) {
      if (token === undefined) continue;
      this.owners.push({ digest: digestOf(token), caller: { kind: 'admin', role: 'owner', keyId: null, name } });
    }
  }

  acceptKeys(findKey: KeyLookup): void {
    this.findKey = findKey;
  }

  async callerOf(token: string): Promise<AdminCaller | undefined> {
    const sent = digestOf(token);
    return this.owners.find(({ digest }) => timingSafeEqual(sent, digest))?.caller ?? this.findKey?.(token);
  }
}
