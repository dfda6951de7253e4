import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import type { ProblemCode } from '../http/problems/problem.js';

/** Who made a request, and for what, as far as it was read before its answer. */
export interface Asker {
  buyerId?: string;
  items?: { sku: string }[];
}

/** Says how each request to join a room or a line went. */
@Injectable()
export class JoinRequests extends EventEmitter<{
  /** A listener must only count. The sale's id may be made up. */
  answered: [saleId: string, result: 'joined' | ProblemCode, asker: Asker];
}> {}
