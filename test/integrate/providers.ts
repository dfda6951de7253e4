import {
  createCipheriv,
  createHmac,
  createPrivateKey,
  createPublicKey,
  randomBytes,
  randomInt,
  sign,
} from 'node:crypto';
import iconv from 'iconv-lite';
import type { Reply, RequestOptions, Shop } from '../support/index.js';
import { makeProviderKeys } from '../support/provider-keys.cjs';

// Stand-ins for the providers, written from their published formats. They share no code with the verifiers.

export interface Message {
  provider: string;
  body: string;
  headers: Record<string, string>;
}

export interface Trade {
  /** Undefined for a payment that is not marked as ours. */
  orderId?: string;
  reference: string;
  amount: number;
  currency: string;
}

/** Ways in which a message can differ from a good one. `fields` go into its innermost object. */
export interface Twist {
  fields?: Record<string, unknown>;
  wrongKey?: boolean;
  ageSeconds?: number;
  otherMerchant?: boolean;
  /** Signs with the second of the configured keys. */
  nextKey?: boolean;
  /** The time of a Stripe event, in seconds. */
  created?: number;
  /** Of Stripe's test mode. */
  testMode?: boolean;
  /** More of a Stripe event's own fields. */
  event?: Record<string, unknown>;
}

export interface Provider {
  name: string;
  paid(trade: Trade, twist?: Twist): Message;
  unpaid(trade: Trade): Message[];
  refunded(trade: Trade, amount?: number, twist?: Twist): Message;
  /** The status and body that stop its retries. */
  acknowledgement: [number, unknown];
}

const AWKWARD_TEXT = '双11 秒杀 100% a+b=c&d %2B "é"';
const STRIPE_SECRET = 'whsec_c2VjcmV0IG9mIHRoZSB0ZXN0cw';
const API_V3_KEY = '0123456789abcdefghijklmnopqrstuv';
const pems: string[] = JSON.parse(process.env.TEST_PROVIDER_KEYS ?? 'null') ?? makeProviderKeys();
const [keys, nextKeys, wrongKeys] = pems.map((pem) => ({
  privateKey: createPrivateKey(pem),
  publicKey: createPublicKey(pem),
}));

export const TWO_PEMS = [keys, nextKeys]
  .map((pair) => pair!.publicKey.export({ type: 'spki', format: 'pem' }))
  .join('');

export const PROVIDER_SETTINGS = {
  STRIPE_WEBHOOK_SECRET: STRIPE_SECRET,
  WECHAT_MCH_ID: '1900000001',
  WECHAT_API_V3_KEY: API_V3_KEY,
  WECHAT_PUBLIC_KEY: keys!.publicKey.export({ type: 'spki', format: 'pem' }).toString(),
  ALIPAY_APP_ID: '2021000000000001',
  ALIPAY_PUBLIC_KEY: keys!.publicKey.export({ type: 'spki', format: 'der' }).toString('base64'),
};

const timestampOf = ({ ageSeconds = 0 }: Twist) => String(Math.floor(Date.now() / 1000) - ageSeconds);
const oddJson = (value: unknown) => `${JSON.stringify(value, null, '\t ').replaceAll('\n', '\r\n')}\n`;
const outTradeNo = ({ orderId }: Trade) => (orderId === undefined ? '20271111000001' : `fs_${orderId}`);
const rsaSign = (bytes: Buffer, { wrongKey, nextKey }: Twist, hash = 'sha256') =>
  sign(hash, bytes, (wrongKey ? wrongKeys : nextKey ? nextKeys : keys)!.privateKey).toString('base64');

export function tradeFor(order: Record<string, any>, changes: Partial<Trade> = {}): Trade {
  const reference = `42${randomInt(2 ** 47)}`;
  return {
    orderId: order.id,
    amount: order.cartAmount ?? order.amount,
    currency: order.currency,
    reference,
    ...changes,
  };
}

export function notify(shop: Shop, { provider, body, headers }: Message, options?: RequestOptions): Promise<Reply> {
  return shop.anonymous.post(`/v1/payment-notifications/${provider}`, body, { headers, ...options });
}

export const stripe = {
  name: 'stripe',
  acknowledgement: [200, { received: true }],

  event(type: string, object: object, twist: Twist = {}): Message {
    const body = oddJson({
      id: `evt_${randomBytes(8).toString('hex')}`,
      object: 'event',
      type,
      created: twist.created ?? Math.floor(Date.now() / 1000),
      livemode: !twist.testMode,
      account: twist.otherMerchant ? 'acct_other' : undefined,
      data: { object: { description: AWKWARD_TEXT, ...object, ...twist.fields } },
      ...twist.event,
    });
    const time = timestampOf(twist);
    const v1 = (secret: string) => `v1=${createHmac('sha256', secret).update(`${time}.${body}`).digest('hex')}`;
    // While a secret is being rolled, there is a signature under each.
    const signature = [`t=${time}`, v1('whsec_former'), v1(twist.wrongKey ? 'whsec_wrong' : STRIPE_SECRET)].join();
    return { provider: 'stripe', body, headers: { 'stripe-signature': signature } };
  },

  paid({ orderId, reference, amount, currency }: Trade, twist?: Twist, type = 'checkout.session.completed'): Message {
    const session = {
      id: `cs_${reference}`,
      object: 'checkout.session',
      mode: 'payment',
      payment_status: 'paid',
      payment_intent: reference,
      amount_subtotal: amount,
      amount_total: amount,
      currency: currency.toLowerCase(),
      metadata: { flashsale_order_id: orderId },
    };
    return this.event(type, session, twist);
  },

  intent({ orderId, reference, amount, currency }: Trade, type = 'payment_intent.succeeded'): Message {
    const money = { amount, amount_received: amount, currency: currency.toLowerCase() };
    return this.event(type, {
      id: reference,
      object: 'payment_intent',
      ...money,
      metadata: { flashsale_order_id: orderId },
    });
  },

  unpaid(trade: Trade): Message[] {
    const types = ['completed', 'expired', 'async_payment_failed'].map((name) => `checkout.session.${name}`);
    return [
      ...types.map((type) => this.paid(trade, { fields: { payment_status: 'unpaid' } }, type)),
      this.paid(trade, { fields: { payment_status: 'no_payment_required' } }),
      this.intent(trade, 'payment_intent.payment_failed'),
      this.intent(trade, 'payment_intent.processing'),
    ];
  },

  refunded({ reference, amount, currency }: Trade, returned = amount, twist?: Twist): Message {
    const charge = { object: 'charge', payment_intent: reference, amount, amount_refunded: returned, metadata: {} };
    return this.event(
      'charge.refunded',
      { ...charge, currency: currency.toLowerCase(), refunded: returned === amount },
      twist,
    );
  },

  refundFailed({ reference, currency }: Trade, amount: number, twist?: Twist, type = 'refund.failed'): Message {
    const refund = { id: `re_${reference}`, object: 'refund', status: 'failed', payment_intent: reference, amount };
    return this.event(type, { ...refund, currency: currency.toLowerCase() }, twist);
  },
} satisfies Provider & Record<string, unknown>;

export const wechat = {
  name: 'wechat',
  acknowledgement: [204, ''],

  seal(type: string, trade: Trade, resource: object, twist: Twist = {}, key = API_V3_KEY): Message {
    const nonce = randomBytes(6).toString('hex');
    const kind = type.split('.')[0]!.toLowerCase();
    const cipher = createCipheriv('aes-256-gcm', key, nonce).setAAD(Buffer.from(kind));
    const plain = JSON.stringify({
      mchid: twist.otherMerchant ? '1900000002' : PROVIDER_SETTINGS.WECHAT_MCH_ID,
      out_trade_no: outTradeNo(trade),
      transaction_id: trade.reference,
      ...resource,
      ...twist.fields,
    });
    const ciphertext = Buffer.concat([cipher.update(plain), cipher.final(), cipher.getAuthTag()]).toString('base64');
    const body = oddJson({
      event_type: type,
      summary: AWKWARD_TEXT,
      resource: { algorithm: 'AEAD_AES_256_GCM', ciphertext, nonce, associated_data: kind },
    });
    const time = timestampOf(twist);
    const headers = {
      'wechatpay-timestamp': time,
      'wechatpay-nonce': `N${nonce}`,
      'wechatpay-serial': 'PUB_KEY_ID_01',
      'wechatpay-signature': rsaSign(Buffer.from(`${time}\nN${nonce}\n${body}\n`), twist),
    };
    return { provider: 'wechat', body, headers };
  },

  paid(trade: Trade, twist?: Twist, key?: string): Message {
    // The buyer had a coupon from WeChat.
    const amount = { total: trade.amount, payer_total: trade.amount - 1, currency: trade.currency };
    return this.seal('TRANSACTION.SUCCESS', trade, { trade_state: 'SUCCESS', amount }, twist, key);
  },

  unpaid(trade: Trade): Message[] {
    return ['NOTPAY', 'USERPAYING', 'CLOSED', 'PAYERROR'].map((trade_state) =>
      this.paid(trade, { fields: { trade_state } }),
    );
  },

  refunded(trade: Trade, refund = trade.amount, twist?: Twist): Message {
    const resource = {
      refund_id: `50${randomInt(2 ** 47)}`,
      refund_status: 'SUCCESS',
      amount: { total: trade.amount, refund },
    };
    return this.seal('REFUND.SUCCESS', trade, resource, twist);
  },
} satisfies Provider & Record<string, unknown>;

const yuan = (fen: number) => `${Math.floor(fen / 100)}.${String(fen % 100).padStart(2, '0')}`;

export const alipay = {
  name: 'alipay',
  acknowledgement: [200, 'success'],

  paid(trade: Trade, twist: Twist = {}): Message {
    const { sign_type, ...fields }: Record<string, any> = {
      trade_status: 'TRADE_SUCCESS',
      notify_time: '2027-11-11 00:00:05',
      app_id: twist.otherMerchant ? '2021000000000002' : PROVIDER_SETTINGS.ALIPAY_APP_ID,
      auth_app_id: PROVIDER_SETTINGS.ALIPAY_APP_ID,
      charset: 'utf-8',
      sign_type: 'RSA2',
      subject: AWKWARD_TEXT,
      fund_bill_list: '[{"amount":"1.00","fundChannel":"ALIPAYACCOUNT"}]',
      out_trade_no: outTradeNo(trade),
      trade_no: trade.reference,
      total_amount: yuan(trade.amount),
      trans_currency: trade.currency === 'CNY' ? undefined : trade.currency,
      ...twist.fields,
    };
    const entries = Object.entries<string>(fields).filter(([, value]) => value !== undefined);
    const signed = entries.toSorted(([a], [b]) => (a < b ? -1 : 1)).map((pair) => pair.join('='));
    const signature = rsaSign(
      iconv.encode(signed.join('&'), fields.charset),
      twist,
      sign_type === 'RSA' ? 'sha1' : 'sha256',
    );
    const escape = (text: string) =>
      iconv
        .encode(text, fields.charset)
        .toString('latin1')
        .replace(/[^\w.-]/g, (byte) => (byte === ' ' ? '+' : `%${byte.charCodeAt(0).toString(16).padStart(2, '0')}`));
    const body = [...entries, ['sign', signature], ['sign_type', sign_type]].map((pair) => pair.map(escape).join('='));
    const headers = { 'content-type': `application/x-www-form-urlencoded; charset=${fields.charset}` };
    return { provider: 'alipay', body: body.join('&'), headers };
  },

  unpaid(trade: Trade): Message[] {
    return [
      this.paid(trade, { fields: { trade_status: 'WAIT_BUYER_PAY' } }),
      this.paid(trade, { fields: { trade_status: 'TRADE_CLOSED' } }),
      this.paid(trade, { fields: { trade_status: 'TRADE_CLOSED', refund_fee: '0.00' } }),
      // What the buyer's browser brings back to the shop is signed too, and has no status.
      this.paid(trade, { fields: { trade_status: undefined } }),
    ];
  },

  refunded(trade: Trade, amount = trade.amount, twist?: Twist): Message {
    const trade_status = amount === trade.amount ? 'TRADE_CLOSED' : 'TRADE_SUCCESS';
    return this.paid(trade, { ...twist, fields: { trade_status, refund_fee: yuan(amount) } });
  },
} satisfies Provider & Record<string, unknown>;

export const PROVIDERS: Provider[] = [stripe, wechat, alipay];

/** Sends each in turn, and each must be acknowledged. */
export async function deliverTo(shop: Shop, messages: Message[], options?: RequestOptions): Promise<void> {
  for (const message of messages) {
    const { status, body } = await notify(shop, message, options);
    expect([status, body]).toEqual(PROVIDERS.find(({ name }) => name === message.provider)!.acknowledgement);
  }
}
