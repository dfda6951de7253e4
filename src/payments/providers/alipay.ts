import { isUtf8 } from 'node:buffer';
import { verify } from 'node:crypto';
import type { Environment } from '../../config/environment.js';
import { matching } from '../../config/parsers.js';
import { decimalsOf } from '../../sales/currency.js';
import {
  checkedAmount,
  checkedCurrency,
  checkedId,
  FORGED,
  type Notice,
  type NoticeReader,
  orderIdIn,
  OTHER,
  readTogether,
  rsaPublicKeys,
  unsupported,
} from './provider.js';

const MAX_FORM_BYTES = 64 * 1024;
const TRUSTED_FIELDS = [
  'app_id',
  'out_trade_no',
  'refund_fee',
  'total_amount',
  'trade_no',
  'trade_status',
  'trans_currency',
];

const PAID = ['TRADE_SUCCESS', 'TRADE_FINISHED'];
const NOT_PAID = ['WAIT_BUYER_PAY', 'TRADE_CLOSED'];
// These carry their trades as JSON in one field.
const NESTED_FORMS = { order_details: 'a merged payment', biz_content: 'a message of the message service' };

/** Each character of a value is one byte, since the form is in whichever charset the shop's request named. */
type Form = Record<string, string | undefined>;

export async function alipayReader(environment: Environment): Promise<NoticeReader | undefined> {
  const settings = readTogether(environment, {
    ALIPAY_APP_ID: matching(/^\S+$/, 'must hold no spaces'),
    ALIPAY_PUBLIC_KEY: rsaPublicKeys,
  });
  if (!settings) return undefined;
  const { ALIPAY_APP_ID: appId, ALIPAY_PUBLIC_KEY: keys } = settings;
  const { AlipaySdk } = await import('alipay-sdk');
  const sdks = keys.map((key) => {
    const alipayPublicKey = key.export({ type: 'spki', format: 'der' }).toString('base64');
    // The SDK insists on a private key, which verifying never uses.
    return new AlipaySdk({ appId, alipayPublicKey, privateKey: 'unused' });
  });

  return (body) => {
    if (body.length > MAX_FORM_BYTES) throw FORGED;
    const form = parseForm(body);
    const { sign, sign_type: signType = 'RSA2', ...fields } = form;
    const names = Object.keys(fields).sort();
    const signedText = names.map((name) => `${name}=${fields[name]}`).join('&');
    // The SDK would follow the message down to SHA-1.
    if (!sign || signType !== 'RSA2' || isAmbiguous(signedText, fields)) throw FORGED;
    const signed = Buffer.from(signedText, 'latin1');
    // The SDK knows only UTF-8, and a GBK form is signed in GBK.
    const isGenuine = isUtf8(signed)
      ? sdks.some((sdk) => sdk.checkNotifySignV2(asUtf8(form)))
      : keys.some((key) => verify('sha256', signed, key, Buffer.from(sign, 'base64')));
    if (!isGenuine) throw FORGED;
    return form.app_id === appId ? noticeOf(asUtf8(form)) : OTHER;
  };
}

function parseForm(body: Buffer): Form {
  const decode = (text: string): string =>
    text.replaceAll('+', ' ').replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
  const pairs = body.toString('latin1').matchAll(/([^&=]+)=?([^&]*)/g);
  return Object.fromEntries(Array.from(pairs, ([, name, value]) => [decode(name!), decode(value!)]));
}

function asUtf8(form: Form): Form {
  return Object.fromEntries(
    Object.entries(form).map(([name, bytes]) => [name, Buffer.from(bytes!, 'latin1').toString()]),
  );
}

/**
 * The signed text escapes nothing. If a buyer's words reach `subject` and hold `&total_amount=`, the same signature
 * also fits a form that is cut into fields elsewhere. So each field that counts may appear only as itself.
 */
function isAmbiguous(signedText: string, fields: Form): boolean {
  return TRUSTED_FIELDS.some((name) => {
    const appearances = `&${signedText}`.split(`&${name}=`).length - 1;
    return appearances !== (name in fields ? 1 : 0) || fields[name]?.includes('&');
  });
}

function noticeOf(form: Form): Notice {
  const orderId = orderIdIn(form.out_trade_no);
  for (const [field, name] of Object.entries(NESTED_FORMS)) {
    if (!orderId && /"fs_\d/.test(form[field] ?? '')) throw unsupported(`${name} (${field})`);
  }
  const { trade_status: status = '' } = form;
  if (orderId && status && !PAID.includes(status) && !NOT_PAID.includes(status)) {
    throw unsupported('a trade with an unknown trade_status');
  }
  const isPaid = orderId !== undefined && PAID.includes(status);
  if (!isPaid && !form.refund_fee) return OTHER;
  const reference = checkedId(form.trade_no, 'trade_no');
  const currency = checkedCurrency(form.trans_currency || 'CNY', 'trans_currency');
  const total = checkedAmount(minorUnits(form.total_amount, currency), 'total_amount');
  // `refund_fee` is the sum of all refunds so far. After a partial one the trade is still a paid one.
  const refunded = checkedAmount(minorUnits(form.refund_fee || '0', currency), 'refund_fee');
  return {
    ...(isPaid && { paid: { orderId, reference, amount: total, adjustment: 0, currency, isOneTotal: true } }),
    ...(refunded > 0 && { refund: { reference, refundId: '', amount: refunded, total } }),
  };
}

/** Moves the decimal point in the text, since 19.90 × 100 is not 1990 in floating point. */
function minorUnits(decimal: string | undefined, currency: string): number | undefined {
  const digits = decimalsOf(currency);
  const match = new RegExp(`^(\\d+)(?:\\.(\\d{0,${digits}})0*)?$`).exec(decimal ?? '');
  return match ? Number(match[1] + (match[2] ?? '').padEnd(digits, '0')) : undefined;
}
