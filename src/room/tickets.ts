import { Injectable } from '@nestjs/common';
import { hmacCheck, hmacSigner, type SignatureCheck, type Signer } from '../auth/hmac.js';
import { type Holder, nameOf } from './holder.js';
import { RoomSecrets } from './room-secrets.js';

const FORM = /^(\d+)-(\d+)\.[\w-]+$/;

export interface Ticket {
  wave: number;
  issuedAtMs: number;
}

/** A ticket is its own record: nothing is stored for it. Its signature also covers its holder, whom it does not name. */
@Injectable()
export class Tickets {
  private readonly signer: Signer;
  private readonly checks: SignatureCheck[];

  constructor(secrets: RoomSecrets) {
    const keys = secrets.derived('tickets').map((secret) => Buffer.from(secret));
    this.signer = hmacSigner(keys[0]!, 'HS256');
    this.checks = keys.map((key) => hmacCheck(key, 'HS256'));
  }

  sign(holder: Holder, { wave, issuedAtMs }: Ticket): string {
    const fields = `${wave}-${issuedAtMs}`;
    return `${fields}.${this.signer(`${nameOf(holder)}\t${fields}`)}`;
  }

  /** Undefined if it is forged, or somebody else's. */
  read(text: string, holder: Holder): Ticket | undefined {
    const [, wave, issuedAtMs] = FORM.exec(text) ?? [];
    const isGood = wave !== undefined && this.checks.some((isSigned) => isSigned(`${nameOf(holder)}\t${text}`));
    return isGood ? { wave: Number(wave), issuedAtMs: Number(issuedAtMs) } : undefined;
  }
}
