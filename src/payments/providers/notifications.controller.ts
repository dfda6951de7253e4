import { applyDecorators, Controller, Inject, Post, Req } from '@nestjs/common';
import { ApiBody, ApiConsumes, ApiHeaders, ApiTags } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { Operation } from '../../http/operation.js';
import { Problem, type ProblemCode } from '../../http/problem.js';
import { bytesOf } from '../../http/request.js';
import * as schema from '../../http/schemas.js';
import { Log } from '../../runtime/log.js';
import { Unavailable } from '../../runtime/unavailable.js';
import { Notices } from './notices.js';
import type { NoticeReader } from './provider.js';

export const READERS = Symbol('notice readers');

/** Undefined for a provider that is not configured. */
export type Readers = Record<'stripe' | 'wechat' | 'alipay', NoticeReader | undefined>;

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
    private readonly notices: Notices,
    private readonly log: Log,
  ) {}

  @Post('stripe')
  @SignedBody('application/json', 'Stripe-Signature')
  @Operation({
    id: 'notifyFromStripe',
    summary: "Takes Stripe's events",
    description: 'A 404 unless `STRIPE_WEBHOOK_SECRET` is set.',
    reply: schema.object({ received: schema.boolean }),
    refusals: REFUSALS,
  })
  async stripe(@Req() request: FastifyRequest): Promise<{ received: true }> {
    await this.take('stripe', request);
    return { received: true };
  }

  @Post('wechat')
  @SignedBody('application/json', 'Wechatpay-Timestamp', 'Wechatpay-Nonce', 'Wechatpay-Signature')
  @Operation({
    id: 'notifyFromWechat',
    summary: "Takes WeChat Pay's payment and refund notifications",
    description: 'A 404 unless `WECHAT_MCH_ID`, `WECHAT_API_V3_KEY` and `WECHAT_PUBLIC_KEY` are set.',
    status: 204,
    refusals: REFUSALS,
  })
  wechat(@Req() request: FastifyRequest): Promise<void> {
    return this.take('wechat', request);
  }

  @Post('alipay')
  @SignedBody('application/x-www-form-urlencoded')
  @Operation({
    id: 'notifyFromAlipay',
    summary: "Takes Alipay's trade notifications",
    description: 'A 404 unless `ALIPAY_APP_ID` and `ALIPAY_PUBLIC_KEY` are set.',
    reply: schema.choice(['success']),
    mediaType: 'text/plain',
    refusals: REFUSALS,
  })
  async alipay(@Req() request: FastifyRequest): Promise<'success'> {
    await this.take('alipay', request);
    return 'success';
  }

  private async take(provider: keyof Readers, request: FastifyRequest): Promise<void> {
    const read = this.readers[provider];
    if (!read) throw Problem.notFound('route');
    try {
      await this.notices.take(provider, read(bytesOf(request), request.headers));
    } catch (error) {
      // With a wrong key every payment is refused, and only the provider would know.
      if (error instanceof Problem) this.log.fault(`a notification from ${provider}`, new Unavailable(error.detail));
      throw error;
    }
  }
}
