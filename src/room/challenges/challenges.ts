import { Injectable } from '@nestjs/common';
import { type Challenge, createChallenge, type Payload, verifySolution } from 'altcha-lib';
import { hash } from 'node:crypto';
import { deriveKey } from 'altcha-lib/algorithms/pbkdf2';
import { type Holder, nameOf } from '../holder.js';
import { RoomSecrets } from '../room-secrets.js';
import { Captcha } from './captcha.js';

// A buyer derives 4,096 keys on average. The service derives none to make a challenge, and one to check it.
const WORK = { algorithm: 'PBKDF2/SHA-256', cost: 250, keyPrefix: '000' };
const LIFE_MS = 600_000;

type Kind = 'work' | 'captcha';

export type ChallengeView = Challenge | { siteKey: string };

/**
 * A captcha, or ALTCHA's proof of work. That does not stop a replay, so a challenge names its holder,
 * who gains nothing from a second use.
 */
@Injectable()
export class Challenges {
  private readonly secrets: string[];

  constructor(
    secrets: RoomSecrets,
    private readonly captcha: Captcha,
  ) {
    this.secrets = secrets.derived('challenges');
  }

  async challengeFor(kind: Kind, holder: Holder): Promise<ChallengeView> {
    if (kind === 'captcha') return { siteKey: this.captcha.siteKey };
    return createChallenge({
      ...WORK,
      deriveKey,
      data: { holder: digestOf(holder) },
      expiresAt: new Date(Date.now() + LIFE_MS),
      hmacSignatureSecret: this.secrets[0],
    });
  }

  async isSolved(kind: Kind, holder: Holder, solution?: string): Promise<boolean> {
    if (!solution) return false;
    return kind === 'captcha' ? this.captcha.isSolved(holder, solution) : this.isWorkDone(holder, solution);
  }

  /** `payload` is what ALTCHA's own widget gives: the challenge and its solution, as JSON in base64. */
  private async isWorkDone(holder: Holder, payload: string): Promise<boolean> {
    try {
      const { challenge, solution } = JSON.parse(atob(payload)) as Payload;
      if (challenge.parameters.data?.holder !== digestOf(holder)) return false;
      for (const hmacSignatureSecret of this.secrets) {
        if ((await verifySolution({ challenge, solution, deriveKey, hmacSignatureSecret })).verified) return true;
      }
      return false;
    } catch {
      return false;
    }
  }
}

/** A buyer's id may hold characters that a browser's base64 refuses. */
function digestOf(holder: Holder): string {
  return hash('sha256', nameOf(holder), 'base64url');
}
