/** The service writes English, for programmers. `plain` is for where that would not help an operator. */
type Message = [written: string, chinese: string, plain?: string];

/** The refusals that name no field, and so have no code of their own. The first that fits is used. */
const MESSAGES: Message[] = [
  // Sales and items
  ['There is no such sale.', '此活动不存在。'],
  ['There is no such item.', '此商品不存在。'],
  ['A sale with the id {id} exists.', '已有编号为 {id} 的活动。', 'A sale with the ID {id} exists.'],
  ["Item {sku} shares this item's stock.", '商品 {sku} 正在共用此商品的库存。'],
  ['The sale has ended.', '活动已结束。'],
  ['The sale is closed, and can no longer be changed.', '活动已关闭，不能再修改。'],
  ['The sale has had an order. End it or hide it instead.', '此活动产生过订单，请改为结束或隐藏。'],
  [
    'The item has had an order. Set `active` to false instead.',
    '此商品产生过订单，请改为在“编辑”中隐藏。',
    'The item has had an order. Hide it under Edit instead.',
  ],
  [
    'startsAt can change only while the sale is scheduled.',
    '活动已开始，不能再修改开始时间。',
    'The start cannot move once it has come.',
  ],
  [
    'endsAt cannot change once the sale has ended.',
    '活动已结束，不能再修改结束时间。',
    'The end cannot move once it has come.',
  ],
  ['Only {count} units are free to take off.', '最多只能减少 {count} 件。'],

  // Orders and payments
  ['There is no such payment.', '此支付记录不存在。'],
  ['There is no such order.', '此订单不存在。'],
  ["The order's sale is closed.", '订单所属的活动已关闭。'],
  ['The order is {status}, and cannot be cancelled.', '订单状态已变化，无法取消。'],
  ['The order is {status}, and cannot be changed.', '订单已不是待支付状态，无法修改。'],
  [
    'This reference was recorded with another amount, adjustment or currency.',
    '此流水号已登记过，且金额与本次不同。',
    'This reference was recorded with another amount.',
  ],

  // Imports
  ['The workbook unpacks to more than {size}.', '工作簿解压后超过 {size}。'],
  ['The body may be at most {count} bytes.', '文件不能超过 {count} 字节。', 'A file may have at most {count} bytes.'],

  // Regions
  ['There is no such region.', '此区域不存在。'],
  ['The sale {id} uses this region, and has not closed.', '活动 {id} 正在使用此区域，且尚未关闭。'],

  // Keys and webhooks
  ['There is no such key.', '此密钥不存在。'],
  ['There is no such webhook.', '此 Webhook 不存在。'],
  ['There can be at most {max} keys. Revoke one first.', '最多只能有 {max} 个密钥，请先吊销一个。'],
  ['There can be at most {max} webhooks.', '最多只能有 {max} 个 Webhook。'],
  ['This needs ADMIN_TOKEN.', '需要使用管理令牌。', 'This needs the admin token.'],
  ['This needs the {role} role.', '需要权限更高的密钥。'],
  ['answered {status}', '对方返回 {status}', 'The server answered {status}'],
  ['no answer within {seconds} s', '{seconds} 秒内没有响应', 'No answer within {seconds} s'],

  ['the address is private, and WEBHOOK_ALLOW_PRIVATE is not set', '这是内网地址，且未设置 WEBHOOK_ALLOW_PRIVATE'],
  ['closed with no answer', '对方未响应就断开了连接'],
  ['There is no such delivery.', '此发送记录不存在。'],
  ['This Idempotency-Key was used for another webhook.', '请关闭此窗口，查看列表。', 'Close this, and check the list.'],
  [
    'This Idempotency-Key was used for another key, {or}',
    '请关闭此窗口，查看列表。',
    'Close this, and check the list.',
  ],
  ['There can be at most {max} bans. Lift some first.', '黑名单最多 {max} 人，请先解除一些。'],

  // Rehearsing and erasing
  ['No buyer can see a hidden sale.', '活动已隐藏，买家看不到。'],
  [
    "The sale holds money from a provider's live mode. Payments to refund first: {count}.",
    '此活动收到过真实付款，请先退还这 {count} 笔。',
    'The sale holds real money. Payments to refund first: {count}.',
  ],
  [
    'The buyer has an order or an entry in a sale that has not closed: {sales}.',
    '此买家在尚未关闭的活动中有订单或排队记录：{sales}。',
  ],
  ['A crowd is still arriving.', '上一批模拟买家还在涌入。'],
  ['The sale has no active item.', '此活动没有在售的商品。'],

  // Any request
  [
    'This Idempotency-Key was used for another adjustment.',
    '请关闭此窗口，核对库存。',
    'Close this, and check the stock.',
  ],
  ['This key was used for another announcement.', '之前的公告已发出。', 'The earlier announcement was sent.'],
  ['{cause} Send the same request again.', '请稍后重试。', 'Try again in a moment.'],
  [
    'The service failed. Its log has the cause.',
    '请通知技术人员查看服务日志。',
    'Its log has the cause. Tell your engineer.',
  ],
];

const BLANK = /\{(\w+)\}/g;

function patternOf(written: string): RegExp {
  return new RegExp(`^${written.replace(/[.*+?^$()|[\]\\]/g, '\\$&').replace(BLANK, '(?<$1>.+?)')}$`, 's');
}

/** A message of the service's, in the reader's words. Its wording may change, and what is not known shows as it is. */
export function reworded(message: string, language: 'en' | 'zh'): string {
  for (const [written, chinese, plain = written] of MESSAGES) {
    const match = patternOf(written).exec(message);
    if (match) return (language === 'zh' ? chinese : plain).replace(BLANK, (_, name: string) => match.groups![name]!);
  }
  return message;
}
