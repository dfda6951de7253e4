export const SALE_FORMS = {
  // Times
  'yyyy-mm-dd hh:mm': '年-月-日 时:分',
  'Enter a date and a time, such as 2027-11-11 20:00': '请填写日期和时间，如 2027-11-11 20:00',
  'The clocks skip the time to which the slot of {sku} would move': '商品 {sku} 的场次会移到因夏令时调整而不存在的时刻',
  'The end and the sale’s other times have moved with the start.': '结束时间和活动的其他时间已随开始时间一并平移。',
  'Move only the start': '只改开始时间',

  // Variants
  Variant: '规格',
  'Sizes and colours': '尺码和颜色',
  'Buyers see the items of a group as one card with a picker': '同一分组的商品合成一张卡片，由买家选择规格',
  'Its label in the group’s picker, such as EU 42.': '买家在该分组中看到的选项，如 42 码。',
  'It may also have the columns Group and Variant.': '还可以有“分组”和“规格”列。',

  // What will come of a form
  'These items were hidden from buyers, and stay hidden in the copy: {skus}':
    '以下商品原先对买家隐藏，在副本中仍然隐藏：{skus}',
  'Show them to buyers': '改为对买家显示',
  'The sale’s limit per buyer is {limit}, across all groups. Raise it if a buyer should get more.':
    '活动每人限购 {limit} 件，所有分组合并计算。如需让买家多买，请调高该限购数。',
  'The sale ends before its winners’ time to pay does, so the units that they leave unpaid go to nobody. End it later to pass those on to the next in line.':
    '活动会在中签者的支付时限之前结束，他们未支付的商品将无人递补。如需递补给后面的买家，请推迟结束时间。',

  // What a colleague has changed
  'Item {sku} was added': '新增了商品 {sku}',
  'Item {sku} was deleted': '删除了商品 {sku}',
  'And {count} more': '另有 {count} 处改动',
};
