import { applyDecorators, Controller, Inject, Post } from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiHeaders, ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { type CrowdCall, CrowdRoute } from '../../http/crowd/crowd-route.js';
import { sendJson } from '../../http/server/json-reply.js';
import { Operation } from '../../http/operation.js';
import { Problem, type ProblemCode } from '../../http/problems/problem.js';
import { bytesOf } from '../../http/request.js';
import * as schema from '../../http/schemas.js';
import { Log } from '../../runtime/log.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { Payments } from '../payments.js';
import { type NotificationResult, NotificationResults, type Provider } from './notification-results.js';
import { type NoticeReader, OTHER, PROBE, referenceIn } from './provider.js';

export const READERS = Symbol('notice readers');

/** Undefined for a provider that is not configured. */
export type Readers = Record<Provider, NoticeReader | undefined>;

const TEST_MONEY = 'test money was ignored, since it is for no test sale and ACCEPT_TEST_PAYMENTS is not set';

const REFUSALS: ProblemCode[] = ['unauthorized', 'not_found'];

function SignedBody(mediaType: string, ...headers: string[]): MethodDecorator {
  return applyDecorators(
    ApiConsumes(mediaType),
    ApiBody({ description: 'As the provider sends it.', schema: { type: 'object', additionalProperties: true } }),
    ApiHeaders(headers.map((name) => ({ name, required: true }))),
  );
}

/** Each route acknowledges in its provider's own form, and only once MySQL has committed. */
@ApiTags('Payment notifications')
@Controller('v1/payment-notifications')
export class NotificationsController {
  constructor(
    @Inject(READERS) private readonly readers: Readers,
    private readonly payments: Payments,
    private readonly results: NotificationResults,
    private readonly log: Log,
  ) {}

  @Post('stripe')
  @CrowdRoute()
  @SignedBody('application/json', 'Stripe-Signature')
  @Operation({
    id: 'notifyFromStripe',
    summary: "Takes Stripe's events",
    description: 'A 404 unless `STRIPE_WEBHOOK_SECRET` is set.',
    reply: schema.object({ received: schema.boolean }),
    refusals: REFUSALS,
  })
  async stripe({ request, reply }: CrowdCall): Promise<void> {
    await this.take('stripe', request);
    sendJson(reply, 200, { received: true });
  }

  @Post('wechat')
  @CrowdRoute()
  @SignedBody('application/json', 'Wechatpay-Timestamp', 'Wechatpay-Nonce', 'Wechatpay-Signature')
  @Operation({
    id: 'notifyFromWechat',
    summary: "Takes WeChat Pay's payment and refund notifications",
    description: 'A 404 unless `WECHAT_MCH_ID`, `WECHAT_API_V3_KEY` and `WECHAT_PUBLIC_KEY` are set.',
    status: 204,
    refusals: REFUSALS,
  })
  async wechat({ request, reply }: CrowdCall): Promise<void> {
    await this.take('wechat', request);
    void reply.code(204).header('cache-control', 'no-store').send();
  }

  @Post('alipay')
  @CrowdRoute()
  @SignedBody('application/x-www-form-urlencoded')
  @Operation({
    id: 'notifyFromAlipay',
    summary: "Takes Alipay's trade notifications",
    description: 'A 404 unless `ALIPAY_APP_ID` and `ALIPAY_PUBLIC_KEY` are set.',
    reply: schema.choice(['success']),
    mediaType: 'text/plain',
    refusals: REFUSALS,
  })
  async alipay({ request, reply }: CrowdCall): Promise<void> {
    await this.take('alipay', request);
    void reply.header('cache-control', 'no-store').send('success');
  }

  private async take(provider: Provider, request: FastifyRequest): Promise<void> {
    const read = this.readers[provider];
    if (!read) throw Problem.notFound('route');
    try {
      const notice = read(bytesOf(request), request.headers);
      const result = notice === OTHER ? 'ignored' : await this.payments.takeNotice(provider, notice);
      this.results.emit('notified', provider, result);
      if (result === 'test_money') {
        const reference = referenceIn(notice);
        this.log.warn(TEST_MONEY, { provider, reference, orderId: notice.paid?.orderId, requestId: request.id });
      }
    } catch (error) {
      const result = resultOf(error);
      this.results.emit('notified', provider, result);
      if (result === 'rejected') this.warnOf(error as Problem, provider, request.id);
      throw error;
    }
  }

  /** Otherwise only the provider would know. Anyone can send a wrong signature, so those warnings are thinned out. */
  private warnOf({ status, detail }: Problem, provider: Provider, requestId: string): void {
    if (status === 401) this.log.fault(`a notification from ${provider}`, new Unavailable(detail), { requestId });
    else this.log.warn(`a notification from ${provider} cannot be read`, { cause: detail, requestId });
  }
}

function resultOf(error: unknown): NotificationResult {
  if (error === PROBE) return 'probe';
  return error instanceof Problem && error.status < 500 ? 'rejected' : 'failed';
}
