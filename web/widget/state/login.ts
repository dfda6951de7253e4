import { BuyerClient } from '../../../src/client/buyer-client.js';
import type { FlashSaleElement } from '../public/widget.js';
import { solveWork } from './challenges.js';
import type { SaleFeed } from './sale-feed.js';

const RENEW_EARLY_MS = 5000;

/** The page's token, kept until it ends or is refused, so that polls do not reach the shop's login. */
export class Login {
  private asking?: Promise<string | undefined>;
  private endsAtMs = Infinity;

  constructor(
    private readonly page: Pick<FlashSaleElement, 'getToken'>,
    private readonly feed: SaleFeed,
    /** Told whose each new token is: its buyer's id, which may be empty, or undefined if there is no token. */
    private readonly onBuyer: (buyer: string | undefined) => void,
  ) {}

  token(): Promise<string | undefined> {
    if (this.feed.nowMs() >= this.endsAtMs - RENEW_EARLY_MS) this.forget();
    return (this.asking ??= this.ask().catch((error: unknown) => {
      this.forget();
      throw error;
    }));
  }

  forget(): void {
    this.asking = undefined;
    this.endsAtMs = Infinity;
  }

  /** Its calls reject once the signal has aborted, so nothing that one buyer began is sent with the next one's token. */
  client(signal: AbortSignal): BuyerClient {
    const token = async (): Promise<string | undefined> => {
      const current = await this.token();
      signal.throwIfAborted();
      return current;
    };
    const renewOnRefusal: typeof fetch = async (url, request) => {
      const response = await fetch(url, request);
      if (response.status !== 401) return response;
      this.forget();
      const headers = new Headers(request?.headers);
      const renewed = `Bearer ${await token()}`;
      if (renewed === headers.get('authorization')) return response;
      headers.set('authorization', renewed);
      return fetch(url, { ...request, headers });
    };
    return new BuyerClient({ baseUrl: this.feed.baseUrl, token, fetch: renewOnRefusal, solveWork, retries: 2 });
  }

  private async ask(): Promise<string | undefined> {
    const token = (await this.page.getToken?.()) || undefined;
    const claims = token ? claimsOf(token) : {};
    this.endsAtMs = Number(claims.exp ?? Infinity) * 1000;
    this.onBuyer(token && String(claims[this.feed.buyerClaim] ?? ''));
    return token;
  }
}

/** Unverified, and empty for a token that the service will refuse anyway. */
function claimsOf(token: string): Record<string, string | number | undefined> {
  try {
    return { ...(JSON.parse(atob(token.split('.')[1]!.replaceAll('-', '+').replaceAll('_', '/'))) as object) };
  } catch {
    return {};
  }
}
