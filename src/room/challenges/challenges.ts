import { Injectable } from '@nestjs/common';
import type { Challenge } from 'altcha-lib';
import type { Holder } from '../holder.js';
import { Captcha } from './captcha.js';
import { ProofOfWork } from './proof-of-work.js';

type Kind = 'work' | 'captcha';

export type ChallengeView = Challenge | { siteKey: string };

@Injectable()
export class Challenges {
  constructor(
    private readonly work: ProofOfWork,
    private readonly captcha: Captcha,
  ) {}

  async challengeFor(kind: Kind, holder: Holder): Promise<ChallengeView> {
    return kind === 'work' ? this.work.challengeFor(holder) : { siteKey: this.captcha.siteKey };
  }

  async isSolved(kind: Kind, holder: Holder, solution?: string): Promise<boolean> {
    return solution ? this[kind].isSolved(holder, solution) : false;
  }
}
