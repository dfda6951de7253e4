import { type Language, type Params, worded, type Wording } from './wording.js';

export interface ProblemDetail {
  code: string;
  detail?: string;
  detailCode?: string;
  detailParams?: Params;
}

const CHECK_THE_LIST: Wording = ['请关闭此窗口，查看列表。', 'Close this, and check the list.'];

/** For refusals that name no field: by `detailCode`, or else by `code`. Each `{name}` is one of the `detailParams`. */
export const DETAILS: Record<string, Wording> = {
  // Sales and items
  no_sale: ['此活动不存在。'],
  no_item: ['此商品不存在。'],
  sale_id_taken: ['已有编号为 {id} 的活动。', 'A sale with the ID {id} exists.'],
  item_shares_stock: ['商品 {sku} 正在共用此商品的库存。'],
  sale_ended: ['活动已结束。'],
  sale_closed: ['活动已关闭，不能再修改。'],
  sale_has_orders: ['此活动产生过订单，请改为结束或隐藏。'],
  item_has_orders: [
    '此商品产生过订单，请改为在“编辑”中隐藏。',
    'The item has had an order. Hide it under Edit instead.',
  ],
  start_has_come: ['活动已开始，不能再修改开始时间。', 'The start cannot move once it has come.'],
  end_has_come: ['活动已结束，不能再修改结束时间。', 'The end cannot move once it has come.'],
  too_few_free: ['最多只能减少 {count} 件。'],
  adjustment_request_reused: ['请关闭此窗口，核对库存。', 'Close this, and check the stock.'],
  announcement_request_reused: ['之前的公告已发出。', 'The earlier announcement was sent.'],

  // Orders and payments
  no_payment: ['此支付记录不存在。'],
  no_order: ['此订单不存在。'],
  order_in_closed_sale: ['订单所属的活动已关闭。'],
  order_not_cancellable: ['订单状态已变化，无法取消。'],
  order_not_changeable: ['订单已不是待支付状态，无法修改。'],
  order_not_unpaid: ['订单已不是待支付状态，无法结算。'],
  checkout_too_late: ['订单的支付时间已过。'],
  cancellation_request_reused: ['请关闭此窗口，核对订单。', 'Close this, and check the orders.'],
  refunds_changed: [
    '这笔付款的退款情况刚刚有变化，本次未登记。',
    'Its refunds have just changed, so this one was not recorded.',
  ],
  payment_without_open_sale: ['这笔付款不属于任何未关闭的活动。'],
  payment_not_due: ['这笔付款不是待退款。'],
  payment_disputed: ['这笔付款存在争议。'],
  payment_refund_begun: ['这笔付款已经发起过退款。'],
  payment_in_test_sale: ['测试活动中的款项不能用于支付订单。'],
  payment_in_other_currency: ['这笔付款与订单的币种不同。'],
  order_not_in_sale: ['这笔付款所属的活动中没有此订单。'],
  order_settled: ['订单已支付、已取消或已退款。'],
  order_not_revivable: ['订单已过期，且受库存、排队或限购所限，无法恢复。'],
  order_has_reference: ['此订单已有相同流水号的付款。'],
  reference_reused: ['此流水号已登记过，且金额与本次不同。', 'This reference was recorded with another amount.'],

  // Files and regions
  workbook_too_large: ['工作簿解压后超过 {maxMiB} MiB。'],
  body_too_large: ['文件不能超过 {maxBytes} 字节。', 'A file may have at most {maxBytes} bytes.'],
  no_region: ['此区域不存在。'],
  region_in_use: ['活动 {saleId} 正在使用此区域，且尚未关闭。'],

  // Keys, webhooks and bans
  no_key: ['此密钥不存在。'],
  no_webhook: ['此 Webhook 不存在。'],
  no_delivery: ['此发送记录不存在。'],
  too_many_keys: ['最多只能有 {max} 个密钥，请先吊销一个。'],
  too_many_webhooks: ['最多只能有 {max} 个 Webhook。'],
  too_many_bans: ['黑名单最多 {max} 人，请先解除一些。'],
  needs_admin_token: ['需要使用管理令牌。', 'This needs the admin token.'],
  needs_role: ['需要权限更高的密钥。'],
  webhook_request_reused: CHECK_THE_LIST,
  key_request_reused: CHECK_THE_LIST,

  // Rehearsing and erasing
  holds_live_money: [
    '此活动收到过真实付款，请先退还这 {count} 笔。',
    'The sale holds real money. Payments to refund first: {count}.',
  ],
  buyer_in_open_sales: ['此买家在尚未关闭的活动中有订单或排队记录：{sales}。'],
  crowd_arriving: ['上一批模拟买家还在涌入。'],
  no_active_item: ['此活动没有在售的商品。'],

  // By `code`
  ended: ['活动已结束。'],
  stale: [
    '本次未保存，因为活动刚刚有以下改动，可能是同事修改的。您填写的内容仍在，请核对后再试一次。',
    'Nothing was saved, since someone has changed the following meanwhile. What you entered is still here: check it, and try again.',
  ],
  unavailable: ['请稍后重试。', 'Try again in a moment.'],
  internal: ['请通知技术人员查看服务日志。', 'Its log has the cause. Tell your engineer.'],
};

export function detailIn(
  language: Language,
  { code, detail = '', detailCode = code, detailParams }: ProblemDetail,
): string {
  return worded(language, DETAILS[detailCode], detail, detailParams);
}
