import { Inject, Injectable } from '@nestjs/common';
import { I18nError, LogLevel } from '@vendure/core';
import { AdminClient } from '../../../src/client/admin-client.js';
import type { Problem, Result } from '../../../src/client/results.js';
import { type FlashsaleOptions, OPTIONS } from './options.js';

export type { AdminClient, Result };
export type * as api from '../../../src/client/resources.js';

const REQUEST_TIMEOUT_MS = 5000;

/** In the Shop API, an error whose `extensions.code` is one of flashsale's. */
export class Refusal extends I18nError {
  constructor(code: Problem['code'], message: string) {
    super(message, {}, code, LogLevel.Verbose);
  }
}

export function dataOf<T>(result: Result<T>): T {
  if (!result.ok) throw new Refusal(result.problem.code, result.problem.detail);
  return result.data;
}

/** The two ways to call flashsale. */
@Injectable()
export class Flashsale {
  /** For work that comes round again by itself. */
  readonly background: AdminClient;
  /**
   * For a request, which holds one of Vendure's few database connections while it waits. So while flashsale is failing,
   * one such call at a time tries it, and the others fail at once and leave the connections to ordinary checkouts.
   */
  readonly inRequest: AdminClient;
  private isFailing = false;
  private waiting = 0;

  constructor(@Inject(OPTIONS) { url, adminToken }: FlashsaleOptions) {
    const common = { baseUrl: url, token: adminToken, timeoutMs: REQUEST_TIMEOUT_MS };
    this.background = new AdminClient({ ...common, retries: 0 });
    this.inRequest = new AdminClient({ ...common, retries: 1, fetch: (...request) => this.fetchWarily(...request) });
  }

  private async fetchWarily(...request: Parameters<typeof fetch>): Promise<Response> {
    if (this.isFailing && this.waiting > 0) throw new Error('an earlier call is still waiting');
    this.waiting++;
    try {
      const response = await fetch(...request);
      this.isFailing = response.status >= 500;
      return response;
    } catch (error) {
      this.isFailing = true;
      throw error;
    } finally {
      this.waiting--;
    }
  }
}
