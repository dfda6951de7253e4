/** Who came to a sale, one for each person, and invitations. */
export const PEOPLE = {
  // The summary
  'Buyers who came': '到场买家',
  'Estimated in a large crowd': '人数较多时为估算值',
  'Got an order': '抢到订单',
  'Turned away': '未抢到',
  'Got no order': '没有得到订单',
  'No order yet': '尚未抢到',
  'Refused, or still waiting': '被拒绝或仍在等待',
  'Walked away': '放弃订单',
  'Let their orders expire, or cancelled them': '订单均已过期或由买家取消',
  'Demand for each item': '各商品的需求',
  'Wanted by': '想买人数',
  'Buyers for each unit': '每件争抢人数',
  'Time to sell out': '售罄用时',
  'Why buyers were refused': '买家被拒绝的原因',
  'One buyer can be refused for several reasons.': '同一买家可能因多种原因被拒绝。',
  'Who asked most often': '请求最多的买家',
  'Hundreds of tries suggest a script.': '请求达数百次的多半是脚本。',
  'Failed the check for scripts': '未通过防脚本验证',
  'Not possible then': '当时无法操作',

  // One for each person
  'One for each person': '每人仅限一个账号',
  'Accounts with the same phone or card count as one': '手机号或银行卡相同的账号视为同一人',
  'Fields of the login, such as phone, card. Name only what your shop has verified. Fixed after the first order or entry.':
    '填写登录信息中的字段，如 phone、card，仅限商城已核验的字段。出现首个订单或报名后不可更改。',
  'Name at most {max} fields': '最多填写 {max} 个字段',

  // Invitations
  'With an invitation': '凭邀请',
  'Once this is saved, add the invitations on the sale’s Rules tab.': '保存后，请在活动的“规则”页添加邀请。',
  Invitations: '邀请',
  'A personal code belongs to the first buyer who gets an order or an entry with it.':
    '邀请码归第一个用它下单或报名成功的买家所有。',
  'Add invitations': '添加邀请',
  'Delete invitation': '删除邀请',
  'Import invitations': '导入邀请',
  'Invitations added: {count}': '已添加邀请：{count} 个',
  'Make new codes': '生成新的邀请码',
  'Use my own codes': '使用自己的邀请码',
  'Invite buyers by their IDs': '按买家 ID 邀请',
  'Number of codes': '邀请码数量',
  'One on each line': '每行一个',
  'A code has at least eight characters.': '邀请码至少 8 个字符。',
  'An Excel or CSV file with the column “code” or “buyer id”.': 'Excel 或 CSV 文件，须有“邀请码”或“买家编号”列。',
  'An order that was made with it stays.': '已用它下的订单不受影响。',
  'Personal code': '邀请码',
  'Used by': '使用者',
  'Nobody is invited yet': '还没有邀请任何人',
};
