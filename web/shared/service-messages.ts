/** The service writes English, for programmers. `plain` is for where that would not help an operator. */
type Message = [written: string, chinese: string, plain?: string];

/** What the pages' own forms and files can bring about. The first that fits is used. */
const MESSAGES: Message[] = [
  // Sales and items
  ['There is no such sale.', '此活动不存在。'],
  ['There is no such item.', '此商品不存在。'],
  ['A sale with the id {id} exists.', '已有编号为 {id} 的活动。', 'A sale with the ID {id} exists.'],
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
  ['must not be below the limit of item {sku}', '不能低于商品 {sku} 的限购数'],
  ["must not be above the sale's limit of {limit}", '不能超过活动的限购数 {limit}'],
  ['names a region that does not exist: {id}', '区域 {id} 不存在'],
  ['Only {count} units are free to take off.', '最多只能减少 {count} 件。'],
  ["would take the item's total above {max}", '会使总库存超过 {max}'],
  ['would take the sum of price × stock in the sale above {max}', '会使活动的总货值超出上限'],
  [
    'cannot change once the item has had an order: it is {total} now, and stock adjustments {route} change it',
    '商品产生订单后不能直接修改（当前为 {total}），请使用“调整库存”',
    'cannot change once the item has had an order. It is {total} now: use “Adjust stock”',
  ],

  // Orders and payments
  ['There is no such order.', '此订单不存在。'],
  ["The order's sale is closed.", '订单所属的活动已关闭。'],
  ['The order is {status}, and cannot be cancelled.', '订单状态已变化，无法取消。'],
  ['The order is {status}, and cannot be changed.', '订单已不是待支付状态，无法修改。'],
  ['must be in the future', '必须晚于当前时间'],
  [
    'This reference was recorded with another amount, adjustment or currency.',
    '此流水号已登记过，且金额与本次不同。',
    'This reference was recorded with another amount.',
  ],

  // Imports
  ['is required', '不能为空'],
  ['is required for a new item', '新商品必须填写'],
  ['is there twice', '重复出现'],
  ['is there twice, as {one} and {other}. Rename or remove one', '出现了两次：{one} 和 {other}。请改名或删除其中一列'],
  ['is one too many: a sale holds {max} items', '超出上限：一场活动最多 {max} 种商品'],
  [
    'must be an amount in {currency}, such as {example}, not {text}',
    '应为 {currency} 金额（如 {example}），而不是 {text}',
  ],
  ['must be a whole number from {min} to {max}, not {text}', '应为 {min} 到 {max} 之间的整数，而不是 {text}'],
  [
    'must be a number with at most {count} decimals from {min} to {max}, not {text}',
    '应为 {min} 到 {max} 之间、最多 {count} 位小数的数字，而不是 {text}',
  ],
  [
    'is ambiguous: {text} can mean {one} or {other}. Write it {advice}',
    '{text} 有歧义，可能是 {one}，也可能是 {other}。请去掉千位分隔符和多余的小数位',
  ],
  ['must be in whole {currency}, not in {unit}', '单位应为 {currency}，而不是 {unit}'],
  [
    'is in a row with more cells than the heading row. {advice}',
    '此行的单元格比表头多。含有分隔符的内容请用引号括起来',
  ],
  [
    'lost digits in a spreadsheet, and is now {text}. Format it as text, and type it again',
    '在表格中丢失了数位，变成了 {text}。请将单元格设为文本后重新输入',
  ],
  ['starts a row of totals, which is no item. Delete that row', '这是合计行，不是商品，请删除'],
  ['must be text of at most {max} characters, on one line', '最多 {max} 个字符，且不能换行'],
  ['must be well-formed text of at most {max} characters', '最多 {max} 个字符'],
  ['has characters that were lost when the file was saved', '含有保存文件时丢失的字符'],
  ['has a quote that is never closed', '有未闭合的引号'],
  ['is too long, or has a quote that is never closed', '内容过长，或有未闭合的引号'],
  ['must be a CSV or .xlsx file, but is empty', '内容为空'],
  ['has no items below its heading row', '表头下面没有商品'],
  ['has no heading row. {advice}', '没有表头。前几行中须有一行包含“商品编码”，以及“商品名称”“价格”“库存”或“限购”'],
  [
    'has items on more than one sheet: {one} and {other}. Hide or delete all but one',
    '多个工作表中都有商品：{one} 和 {other}。请只保留一个',
  ],
  ['is an old .xls workbook, or has a password. {advice}', '是旧版 .xls 或设有密码。请另存为不带密码的 .xlsx 或 CSV'],
  ['is a zip, but not a whole .xlsx workbook. {advice}', '不是完整的 .xlsx 工作簿。请另存为 .xlsx 或 CSV'],
  ['is not text in {encodings}', '编码无法识别。请另存为“CSV UTF-8”或 .xlsx'],
  ['says that it is UTF-8, but is damaged. Save it again', '已损坏，请重新保存'],
  ['has more than {max} rows, far more than a sale has items', '超过 {max} 行，远多于一场活动的商品数'],
  ['has more than {max} cells. {advice}', '超过 {max} 个单元格。请把商品复制到单独的工作簿'],
  ['The workbook unpacks to more than {size}.', '工作簿解压后超过 {size}。'],
  ['The body may be at most {count} bytes.', '文件不能超过 {count} 字节。', 'A file may have at most {count} bytes.'],

  // Regions
  ['There is no such region.', '此区域不存在。'],
  ['The sale {id} uses this region, and has not closed.', '活动 {id} 正在使用此区域，且尚未关闭。'],
  ['must be JSON', '不是 GeoJSON 格式', 'must be GeoJSON'],
  ['must be a GeoJSON object', '应为 GeoJSON 对象'],
  ['is an open ring: {advice}', '边界没有闭合：最后一个点必须与第一个点相同'],
  ['has the latitude {lat}, so its numbers look swapped: {advice}', '纬度为 {lat}，经纬度可能写反了：经度应在前'],
  [
    'has {count} positions, and a region may have {max}: simplify the shape',
    '有 {count} 个点，超过上限 {max}，请简化边界',
  ],

  // Keys and webhooks
  ['There is no such key.', '此密钥不存在。'],
  ['There is no such webhook.', '此 Webhook 不存在。'],
  ['There can be at most {max} keys. Revoke one first.', '最多只能有 {max} 个密钥，请先吊销一个。'],
  ['There can be at most {max} webhooks.', '最多只能有 {max} 个 Webhook。'],
  ['This needs ADMIN_TOKEN.', '需要使用管理令牌。', 'This needs the admin token.'],
  ['This needs the {role} role.', '需要权限更高的密钥。'],
  ['must not be a private or loopback address, unless {setting}', '不能是内网或本机地址，除非设置了 {setting}'],
  ['must be an http:// or https:// URL {rules}', '应为 http:// 或 https:// 开头的地址，且不含用户名和密码'],
  ['answered {status}', '对方返回 {status}', 'The server answered {status}'],
  ['no answer within {seconds} s', '{seconds} 秒内没有响应', 'No answer within {seconds} s'],

  // The demo
  ['A crowd is still arriving.', '上一批模拟买家还在涌入。'],
  ['The sale has no active item.', '此活动没有在售的商品。'],

  // Any request
  ['must be one of {choices}', '应为以下之一：{choices}'],
  ['must be an integer from {min} to {max}', '应为 {min} 到 {max} 之间的整数'],
  ['must be a number from {min} to {max}', '应为 {min} 到 {max} 之间的数字'],
  ['must be well-formed text of 1 to {max} characters', '应为 1 到 {max} 个字符'],
  [
    'must be well-formed text of 1 to {max} characters, with no control characters',
    '应为 1 到 {max} 个字符，且不含控制字符',
  ],
  ['must be 1 to 64 lower-case letters, {rules}', '只能使用小写字母、数字和连字符，最多 64 个'],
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
