/** The waiting room, and the jobs around a sale. */
export const OPERATIONS = {
  // The waiting room
  'Waiting room': '等候室',
  'Lets a crowd in fairly, at a pace that you set': '按设定的速度公平放行',
  'Those who join before the start are let in at random, and the rest in order of arrival. Your storefront must offer the room.':
    '开售前进入的买家按随机顺序放行，之后进入的按先后顺序。商城页面须已接入等候室。',
  'Room opens': '等候室开放时间',
  'Empty: at once.': '留空则立即开始。',
  'Buyers let in per second': '每秒放行人数',
  'As many as your checkout can take. 0 lets nobody in.': '按结算页的承受能力填写，0 表示暂不放行。',
  'Time to buy': '购买时限',
  'Seconds to buy': '购买时限（秒）',
  'How long a buyer can order after being let in.': '买家被放行后可以下单的时长。',
  'Enter a time of up to an hour': '请输入不超过 1 小时的时长',
  'The room must open before the sale ends': '等候室必须在活动结束前开放',
  'Remove the room': '移除等候室',
  'Remove the room of a running sale?': '移除进行中活动的等候室？',
  'Everyone who waits can then buy at the same moment, in no order.': '所有等候的买家将可以同时下单，不再分先后。',
  'Check for scripts': '防脚本验证',
  'Asked once, on joining the room or the line': '进入等候室或排队时验证一次',
  'Proof of work': '工作量证明',
  'The buyer’s device computes for a moment. That makes many accounts costly, but does not prove a person.':
    '买家的设备需计算片刻。这能提高批量账号的成本，但不能证明是真人。',
  Captcha: '人机验证码',
  'Your engineer must set up its provider first.': '须先由技术人员配置验证码服务。',
  'Not open yet': '尚未开放',
  Gathering: '等待开售',
  'Letting in': '放行中',
  Held: '暂停放行',
  'Nobody is let in while the sale is paused.': '活动暂停期间不放行。',
  'Nobody is let in while the rate is 0.': '放行速度为 0，暂不放行。',
  'Nobody is let in until a unit is free.': '有可售库存后才会继续放行。',
  'In the room': '等候人数',
  'Waiting, by estimate': '估算值',
  'Let in': '已放行',
  'Their turn has come': '已经轮到的买家',
  Came: '已入场',
  'Were there for their turn': '轮到时仍在的买家',
  'Expected wait': '预计等待',
  'For one who joins now': '此刻进入的买家',
  'For the last, from the start': '最后一位，自开售起算',
  Rate: '放行速度',
  'Change the rate': '调整放行速度',
  'Not let in by the room': '未经等候室放行',

  // Rehearsing
  Test: '测试',
  Real: '正式',
  'Real or test': '正式或测试',
  'Test sale': '测试活动',
  'No test sales': '没有测试活动',
  'To make one, open a sale and choose “Rehearse this sale”.': '打开一场活动并选择“演练此活动”即可创建。',
  'Turn this off to make the copy a real sale. It cannot change later.': '关闭后副本即为正式活动。创建后不能再修改。',
  'Rehearse this sale': '演练此活动',
  'A copy with the same rules and stock of its own, which buyers find only by its link. This sale stays as it is.':
    '创建一个规则相同、库存独立的副本，买家只能凭链接访问。本活动不受影响。',
  'Empty: in 15 seconds, so that a crowd can gather.': '留空则 15 秒后开始，以便买家先到场。',
  'Make a test copy': '创建测试副本',
  'This is the test copy.': '已进入测试副本。',
  'Its orders are left out of the shop’s lists and exports, and reach only webhooks for tests.':
    '其订单不计入正式的列表和导出，只会发送给测试用的 Webhook。',
  'Send a crowd': '放入模拟买家',
  'Simulated buyers order, pay with no money, cancel or walk away. They use the same servers as your real sales.':
    '模拟买家会下单、模拟付款、取消或直接离开。他们与正式活动共用服务器。',
  'Seconds in which they come': '在多少秒内到达',
  'Simulated buyers on their way: {count}.': '{count} 位模拟买家正在涌入。',
  'Delete this test sale?': '删除此测试活动？',
  'The test sale is gone for good, with its events, its activity and all that it made:':
    '此测试活动及其事件、操作日志和以下记录将被永久删除：',
  'Orders: {count}': '订单：{count} 笔',
  'Payments: {count}': '支付记录：{count} 笔',
  'Entries in the line: {count}': '排队记录：{count} 条',
  'For test sales only': '仅用于测试活动',
  'It then gets no real event. Other webhooks get no test event.':
    '勾选后不会收到正式事件。其他 Webhook 不会收到测试事件。',

  // Undoing
  'Cancel unpaid orders': '取消待支付订单',
  'This takes back the orders that await payment now. Paid and expired ones stay as they are.':
    '取消此刻待支付的订单。已支付和已超时的订单不受影响。',
  'The sale is live, so buyers can order again at once. Pause it, or mend the price, first.':
    '活动仍在进行，买家可以立即重新下单。请先暂停活动或改正价格。',
  'All items': '全部商品',
  'Each buyer sees it.': '每位买家都能看到。',
  'Cancel every unpaid order of {sku}?': '取消 {sku} 的全部待支付订单？',
  'Cancel every unpaid order of this sale?': '取消此活动的全部待支付订单？',
  'Their units go back into stock, and a later payment becomes a refund due. This cannot be undone.':
    '订单占用的商品将退回库存，之后收到的付款会列为待退款。此操作无法撤销。',
  'Cancel them': '全部取消',
  'Orders cancelled': '取消的订单数',
  'Orders cancelled: {count}.': '已取消 {count} 笔订单。',

  // Disputes
  Dispute: '争议',
  'Record dispute': '登记争议',
  'Dispute open': '争议处理中',
  'Dispute won': '争议胜诉',
  'Dispute lost': '争议败诉',
  'Dispute changed': '争议有更新',
  'Amount disputed': '争议金额',
  '{amount} disputed': '争议金额 {amount}',
  '{amount} still due': '仍需退款 {amount}',
  'Only {amount} was paid': '实付金额只有 {amount}',
  'A dispute has taken back {amount}. Do not refund that part.': '争议已扣回 {amount}，这部分请勿再退款。',
  'The dispute is recorded.': '争议已登记。',
  'While a dispute is open, and once it is lost, the shop no longer has that money. The order stays as it is.':
    '争议处理期间以及败诉之后，这笔款项不再属于商家。订单保持不变。',

  // Settling
  'Export a day': '导出日账单',
  'One row for each payment, refund and chargeback of that day, of every sale and of unknown orders. Test money is left out.':
    '当天的每笔付款、退款和拒付各占一行，涵盖所有活动和未知订单，不含测试款项。',
  Date: '日期',
  'That of the provider’s statement.': '请与支付平台账单的时区一致。',
  'Check the day, and that the provider is spelled as in the list of payments.':
    '请核对日期，并确认支付渠道的写法与支付列表中一致。',
  'Export an empty file': '导出空文件',

  // Erasing
  'Erase buyer': '抹除买家',
  'For a buyer who asks to be forgotten. You first see what would be removed.':
    '用于买家要求删除个人信息时。抹除前会先列出涉及的内容。',
  'Look up': '查询',
  'Erase {buyer}?': '抹除 {buyer}？',
  'Not until these sales have closed': '以下活动关闭后才能抹除',
  'No order or message has this ID.': '此 ID 下没有订单或消息。',
  'It must match exactly, in capitals and spaces too.': '必须完全一致，包括大小写和空格。',
  'Orders that get a random name and lose their further data: {count}': '改用随机名称并清空附加数据的订单：{count} 笔',
  'Entries in lines that get that name: {count}': '改用该名称的排队记录：{count} 条',
  'Messages deleted: {count}': '删除的消息：{count} 条',
  'Sales no longer followed: {count}': '取消关注的活动：{count} 场',
  'The ID also leaves the events and the activity log. Money and stock still add up. This cannot be undone.':
    '事件和操作日志中的此 ID 也会被抹除，账目和库存不受影响。此操作无法撤销。',
  'Their ban stays, with their ID, until you lift it.': '黑名单中的记录（含此 ID）会保留，直到手动解除。',
  'Erase for good': '永久抹除',
  'The buyer is erased.': '买家已抹除。',

  // Requests
  'Request ID': '请求编号',
  'Requests at once': '并发请求数',
  'Lower it if your server cannot take that many.': '如果商城服务器承受不了，请调低。',
  'Up to {count} requests at once': '最多 {count} 个并发请求',
  'The sale holds real money. Refund those payments first.': '此活动收到过真实付款，请先退还。',
  'The server answered {status}': '对方返回 {status}',
  'No answer came in time': '对方未及时响应',
  'The server hung up with no answer': '对方未响应就断开了连接',
  'The address is private, and WEBHOOK_ALLOW_PRIVATE is not set': '这是内网地址，且未设置 WEBHOOK_ALLOW_PRIVATE',
};
