import { createDecipheriv, type KeyObject, verify } from 'node:crypto';
import type { Environment } from '../../config/environment.js';
import { matching } from '../../config/parsers.js';
import { Problem } from '../../http/problems/problem.js';
import {
  checkedAmount,
  checkedCurrency,
  checkedId,
  FORGED,
  isFresh,
  type Notice,
  type NoticeReader,
  orderIdIn,
  OTHER,
  parseJson,
  PROBE,
  readTogether,
  rsaPublicKeys,
  unsupported,
  withSecondary,
} from './provider.js';

// WeChat Pay, API v3. Its makers publish no SDK for Node.js.

const CIPHER = 'AEAD_AES_256_GCM';
const TAG_BYTES = 16;
const API_V3_KEY = matching(/^[\x21-\x7e]{32}$/, 'must be the 32 characters of the API v3 key');
// Not acknowledged, so that WeChat Pay sends it again once the key is right.
const UNREADABLE = new Problem('unauthorized', 'The resource cannot be decrypted with WECHAT_API_V3_KEY.');

interface Envelope {
  event_type?: string;
  resource?: { algorithm?: string; ciphertext: string; nonce: string; associated_data?: string | null };
}

interface Resource {
  mchid?: string;
  sp_mchid?: string;
  combine_out_trade_no?: string;
  sub_orders?: Resource[];
  out_trade_no?: string;
  transaction_id?: string;
  trade_state?: string;
  refund_id?: string;
  out_refund_no?: string;
  refund_status?: string;
  amount?: { total?: number; refund?: number; currency?: string };
}

export function wechatReader(environment: Environment): NoticeReader | undefined {
  const settings = readTogether(environment, {
    WECHAT_MCH_ID: matching(/^\S+$/, 'must hold no spaces'),
    WECHAT_API_V3_KEY: API_V3_KEY,
    WECHAT_PUBLIC_KEY: rsaPublicKeys,
  });
  const apiKeys = withSecondary(environment, 'WECHAT_API_V3_KEY', API_V3_KEY);
  if (!settings) return undefined;

  return (body, headers) => {
    const [timestamp, nonce, signature] = ['timestamp', 'nonce', 'signature'].map((name) =>
      String(headers[`wechatpay-${name}`]),
    );
    if (signature!.startsWith('WECHATPAY/SIGNTEST/')) throw PROBE;
    const signed = Buffer.concat([Buffer.from(`${timestamp}\n${nonce}\n`), body, Buffer.from('\n')]);
    // During a change of keys it signs with either.
    const isGenuine = (key: KeyObject): boolean => verify('sha256', signed, key, Buffer.from(signature!, 'base64'));
    if (!isFresh(timestamp) || !settings.WECHAT_PUBLIC_KEY.some(isGenuine)) throw FORGED;
    const { event_type: type = '', resource: sealed } = parseJson<Envelope>(body);
    if (!sealed || (sealed.algorithm ?? CIPHER) !== CIPHER) {
      if (!/^(TRANSACTION|REFUND)\./.test(type)) return OTHER;
      throw unsupported(`a notification without a resource in ${CIPHER}`, 'use API v3 with that cipher');
    }
    const plain = apiKeys.reduce<Buffer | undefined>((opened, key) => opened ?? decrypt(sealed, key), undefined);
    if (!plain) throw UNREADABLE;
    const resource = parseJson<Resource>(plain);
    refuseOtherForms(resource);
    return resource.mchid === settings.WECHAT_MCH_ID ? noticeOf(resource) : OTHER;
  };
}

function decrypt(
  { ciphertext, nonce, associated_data }: NonNullable<Envelope['resource']>,
  key: string,
): Buffer | undefined {
  try {
    const bytes = Buffer.from(ciphertext, 'base64');
    const decipher = createDecipheriv('aes-256-gcm', key, nonce, { authTagLength: TAG_BYTES });
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES)).setAAD(Buffer.from(associated_data ?? ''));
    return Buffer.concat([decipher.update(bytes.subarray(0, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}

/** These have no `mchid` of their own, and would pass for another merchant's. A refund may be ours without a mark. */
function refuseOtherForms(resource: Resource): void {
  const { sub_orders: parts, sp_mchid: serviceProvider, refund_status: refundStatus } = resource;
  const isOtherBusiness = ({ out_trade_no: number }: Resource): boolean => !!number && !orderIdIn(number);
  if (parts && (orderIdIn(resource.combine_out_trade_no) || parts.length === 0 || !parts.every(isOtherBusiness))) {
    throw unsupported('a combined order (sub_orders)');
  }
  if (serviceProvider && (refundStatus || orderIdIn(resource.out_trade_no))) {
    throw unsupported('a notification of service-provider mode (sp_mchid)');
  }
}

function noticeOf(resource: Resource): Notice {
  if (resource.refund_status) return refundNotice(resource);
  const orderId = orderIdIn(resource.out_trade_no);
  if (orderId && !resource.trade_state) throw unsupported('a notification without trade_state or refund_status');
  if (!orderId || resource.trade_state !== 'SUCCESS') return OTHER;
  const reference = checkedId(resource.transaction_id, 'transaction_id');
  // Not `payer_total`: a coupon from WeChat lowers what the buyer pays, and not the price.
  const amount = checkedAmount(resource.amount?.total, 'amount.total');
  const currency = checkedCurrency(resource.amount?.currency ?? 'CNY', 'amount.currency');
  return { paid: { orderId, reference, amount, adjustment: 0, currency, isOneTotal: true } };
}

/** A refund that ends as ABNORMAL or CLOSED has not reached the buyer. */
function refundNotice(resource: Resource): Notice {
  if (!['SUCCESS', 'ABNORMAL', 'CLOSED'].includes(resource.refund_status!)) return OTHER;
  const reference = checkedId(resource.transaction_id, 'transaction_id');
  const refundId = checkedId(resource.refund_id ?? resource.out_refund_no, 'refund_id');
  const amount = checkedAmount(resource.amount?.refund, 'amount.refund');
  if (resource.refund_status !== 'SUCCESS') return { failure: { reference, refundId, amount } };
  return { refund: { reference, refundId, amount, total: checkedAmount(resource.amount?.total, 'amount.total') } };
}
