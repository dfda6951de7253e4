import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import http from 'node:http';
import https from 'node:https';
import { isIP, type LookupFunction } from 'node:net';
import { Injectable } from '@nestjs/common';
import { Webhook } from 'standardwebhooks';
import { Settings } from '../config/settings.js';
import { SingleFlight } from '../runtime/single-flight.js';
import { isPublicAddress } from './addresses.js';
import { ERRORS, TIMEOUT_MS } from './delivery-errors.js';

const MAX_REPLY_BYTES = 64 * 1024;
// Idle connections close before the 5 s after which many servers drop them.
const POOLING = { keepAlive: true, timeout: 4000 };

/** The status by which an endpoint asks for no more. */
export const GONE = 410;

/** `error` is null if the endpoint answered 2xx. */
export interface Attempt {
  responseStatus: number | null;
  error: string | null;
}

/** Posts one signed message in the Standard Webhooks form. It follows no redirect, and keeps nothing of the reply's body. */
@Injectable()
export class WebhookSender {
  private readonly agents = { http: new http.Agent(POOLING), https: new https.Agent(POOLING) };
  // Look-ups run on Node's four threads, which one slow name must not fill.
  private readonly lookups = new SingleFlight<LookupAddress[]>();

  constructor(private readonly settings: Settings) {}

  async send(endpoint: { url: string; secret: string }, id: string, body: string): Promise<Attempt> {
    try {
      const now = new Date();
      const headers = {
        'content-type': 'application/json',
        'user-agent': 'flashsale',
        'webhook-id': id,
        'webhook-timestamp': Math.floor(now.getTime() / 1000),
        'webhook-signature': new Webhook(endpoint.secret).sign(id, now, body),
      };
      const status = await this.post(new URL(endpoint.url), headers, body);
      return { responseStatus: status, error: status >= 200 && status < 300 ? null : `answered ${status}` };
    } catch (error) {
      const { name, message, code } = error as NodeJS.ErrnoException;
      const cause = name === 'AbortError' ? ERRORS.timeout : message || code || name;
      return { responseStatus: null, error: cause };
    }
  }

  /** Ends every connection, and with it the attempts that are under way. */
  close(): void {
    for (const agent of Object.values(this.agents)) agent.destroy();
  }

  private post(url: URL, headers: http.OutgoingHttpHeaders, body: string): Promise<number> {
    // An address in the URL is connected to with no look-up.
    const host = url.hostname.replace(/^\[|\]$/g, '');
    if (isIP(host) && !this.allows(host)) throw new Error(ERRORS.private_address);
    const [protocol, agent] = url.protocol === 'https:' ? [https, this.agents.https] : [http, this.agents.http];
    return new Promise((resolve, reject) => {
      const options = { method: 'POST', headers, agent, lookup: this.lookUp, signal: AbortSignal.timeout(TIMEOUT_MS) };
      let status: number | undefined;
      const request = protocol.request(url, options, (response) => {
        status = response.statusCode;
        let bytes = 0;
        response.on('data', (chunk: Buffer) => (bytes += chunk.length) > MAX_REPLY_BYTES && response.destroy());
      });
      // The status decides, whatever becomes of the body. Waiting for the close bounds the open connections.
      const settle = (error: Error): void => (status === undefined ? reject(error) : resolve(status));
      request.on('error', settle).on('close', () => settle(new Error(ERRORS.closed)));
      request.end(body);
    });
  }

  /** The socket connects to the very addresses that are judged here, so a name cannot change in between. */
  private readonly lookUp: LookupFunction = (hostname, options, done) => {
    this.lookups
      .run(hostname, () => lookup(hostname, { all: true }))
      .then(
        (found) => {
          const allowed = found.filter(({ address }) => this.allows(address));
          if (!allowed[0]) done(new Error(ERRORS.private_address), []);
          else if (options.all) done(null, allowed);
          else done(null, allowed[0].address, allowed[0].family);
        },
        (error: Error) => done(error, []),
      );
  };

  private allows(address: string): boolean {
    return this.settings.webhookAllowPrivate || isPublicAddress(address);
  }
}
