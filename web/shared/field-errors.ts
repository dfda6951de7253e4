export interface FieldError {
  field: string;
  message: string;
  code?: string;
  params?: Record<string, string | number>;
}

/** The service writes English, for programmers. `plain` is for where that would not help an operator. */
type Wording = [chinese: string, plain?: string];

/** By code: what the pages' own forms and files can bring about. Each `{name}` is one of the error's `params`. */
export const FIELD_ERRORS: Record<string, Wording> = {
  // Any request
  required: ['不能为空'],
  text: ['应为 1 到 {max} 个字符', 'must be 1 to {max} characters'],
  name: ['应为 1 到 {max} 个字符，且不含控制字符', 'must be 1 to {max} characters, on one line'],
  slug: ['只能使用小写字母、数字和连字符，最多 64 个'],
  id: ['不是有效的编号'],
  integer_range: ['应为 {min} 到 {max} 之间的整数', 'must be a whole number from {min} to {max}'],
  number_range: ['应为 {min} 到 {max} 之间的数字'],
  choice: ['应为以下之一：{choices}'],
  time: ['不是有效的时间'],
  currency: ['不是有效的币种'],
  list_length: ['应有 {min} 到 {max} 项'],
  duplicate: ['重复出现'],
  in_future: ['必须晚于当前时间'],

  // Sales and items
  before_end: ['必须早于结束时间', 'must be before the end'],
  after_start: ['必须晚于开始时间', 'must be after the start'],
  below_item_limit: ['不能低于商品 {sku} 的限购数'],
  below_group_limit: ['不能低于分组 {group} 的限购数'],
  above_sale_limit: ['不能超过活动的限购数 {limit}'],
  required_for_new_item: ['新商品必须填写'],
  too_many_items: ['超出上限：一场活动最多 {max} 种商品'],
  stock_frozen: [
    '商品产生订单后不能直接修改（当前为 {total}），请使用“调整库存”',
    'cannot change once the item has had an order. It is {total} now: use “Adjust stock”',
  ],
  worth_too_much: ['会使活动的总货值超出上限'],
  total_too_high: ['会使总库存超过 {max}'],
  region_list: ['最多 {max} 个区域'],
  unknown_region: ['区域 {id} 不存在'],
  reserved_sku: ['不能是 . 或 ..'],
  unknown_group: ['本场活动没有分组 {group}'],
  group_in_use: ['商品 {sku} 仍属于分组 {group}'],
  unknown_item: ['本场活动没有商品 {sku}'],
  stock_chain: ['不能连环共用库存（涉及商品 {sku}）'],
  stock_shared: ['此商品共用 {sku} 的库存，请在该商品上修改'],
  sharing_fixed: ['商品产生订单或排队记录后，不能再修改共用关系'],
  slot_outside_sale: ['必须在活动时间之内'],
  slot_cut_off: ['会使商品 {sku} 的场次超出活动时间'],
  slot_of_owner: ['启用排队或抽签时，场次必须与 {sku} 相同'],
  rule_outside_sale: ['必须在活动时间之内'],
  claim_needs_values: ['请至少填写一个值'],
  claim_values: ['值的数量或长度超出上限'],
  access_code: ['应为 {min} 到 {max} 个字符'],
};

/** In the reader's words. The service may gain codes, and those show its own message. */
export function fieldErrorIn(language: 'en' | 'zh', { code = '', message, params = {} }: FieldError): string {
  const wording = FIELD_ERRORS[code]?.[language === 'zh' ? 0 : 1];
  return wording?.replace(/\{(\w+)\}/g, (blank, name: string) => String(params[name] ?? blank)) ?? message;
}
