import { createHmac, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type Holder, nameOf } from './holder.js';
import { RoomSecrets } from './room-secrets.js';

const FORM = /^((\d+)-(\d+)(?::(\w{8}))?(?:~([\w-]{22}))?)\.([\w-]{43})$/;

export interface Ticket {
  wave: number;
  issuedAtMs: number;
  /** The later start that it waits for, whose wave counts in place of its own. */
  startId?: string;
  /** What its lot follows in place of the buyer id. */
  lotId?: string;
}

/** A ticket is its own record: nothing is stored for it. Its signature also covers its holder, whom it does not name. */
@Injectable()
export class Tickets {
  private readonly keys: string[];

  constructor(secrets: RoomSecrets) {
    this.keys = secrets.derived('tickets');
  }

  sign(holder: Holder, { wave, issuedAtMs, startId, lotId }: Ticket): string {
    const fields = `${wave}-${issuedAtMs}${startId ? `:${startId}` : ''}${lotId ? `~${lotId}` : ''}`;
    return `${fields}.${signatureOf(this.keys[0]!, holder, fields)}`;
  }

  /** Undefined if it is forged, or somebody else's. */
  read(text: string, holder: Holder): Ticket | undefined {
    const [, fields, wave, issuedAtMs, startId, lotId, signature] = FORM.exec(text) ?? [];
    if (!fields || !signature) return undefined;
    const sent = Buffer.from(signature);
    const isGood = this.keys.some((key) => timingSafeEqual(sent, Buffer.from(signatureOf(key, holder, fields))));
    return isGood ? { wave: Number(wave), issuedAtMs: Number(issuedAtMs), startId, lotId } : undefined;
  }
}

function signatureOf(key: string, holder: Holder, fields: string): string {
  return createHmac('sha256', key)
    .update(`${nameOf(holder)}\t${fields}`)
    .digest('base64url');
}
