import { type Language, type Params, worded, type Wording } from './wording.js';

export interface FieldError {
  field: string;
  message: string;
  code?: string;
  params?: Params;
}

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
  not_zero: ['应为不超过 {max} 的非零整数'],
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
  metadata_full: ['会使商品的附加数据超过 {max} 项'],
  unknown_item: ['本场活动没有商品 {sku}'],
  stock_chain: ['不能连环共用库存（涉及商品 {sku}）'],
  stock_shared: ['此商品共用 {sku} 的库存，请在该商品上修改'],
  sharing_fixed: ['商品产生订单或排队记录后，不能再修改共用关系'],
  slot_outside_sale: ['必须在活动时间之内'],
  slot_cut_off: ['会使商品 {sku} 的场次超出活动时间'],
  slot_of_owner: ['启用排队或抽签时，商品 {sku} 的场次必须与它所共用库存的商品相同'],
  rule_outside_sale: ['必须在活动时间之内'],
  claim_needs_values: ['请至少填写一个值'],
  claim_values: ['值的数量或长度超出上限'],
  access_code: ['应为 {min} 到 {max} 个字符'],
  room_with_draw: ['不能与抽签同时使用'],
  challenge_alone: ['需要先启用等候室、排队或抽签', 'needs a waiting room, a waiting list or a draw'],
  captcha_not_set: ['需要技术人员先设置 CAPTCHA_VERIFY_URL、CAPTCHA_SECRET 和 CAPTCHA_SITE_KEY'],

  // A file of items
  empty_file: ['内容为空'],
  no_items: ['表头下面没有商品'],
  no_heading_row: [
    '没有表头，或文字编码不对。前几行中须有一行包含“商品编码”，以及“商品名称”“价格”“库存”或“限购”',
    'has no heading row, or is in another text encoding. One of its first rows must name the column SKU, and Title, Price, Stock or Limit',
  ],
  other_headings: [
    '表头无法识别：{found}。前几行中须有一行包含“商品编码”，以及“商品名称”“价格”“库存”或“限购”',
    'has the headings {found}. One of its first rows must name the column SKU, and Title, Price, Stock or Limit',
  ],
  several_sheets: ['多个工作表中都有表格：{first} 和 {second}。请只保留一个'],
  old_workbook: ['是旧版 .xls 或设有密码。请另存为不带密码的 .xlsx 或 CSV'],
  not_a_workbook: ['不是完整的 .xlsx 工作簿。请另存为 .xlsx 或 CSV'],
  damaged_workbook: ['已损坏。请打开后重新另存为 .xlsx'],
  too_many_files: ['包含的文件超过 {max} 个'],
  too_many_rows: ['超过 {max} 行'],
  too_many_cells: ['超过 {max} 个单元格。请把表格复制到单独的工作簿'],
  wrong_charset: ['文件不是 {charset} 编码的文本，请换一种', 'the file is not text in {charset}. Choose another'],
  damaged_text: ['文件标明为 {charset}，但内容已损坏。请重新保存'],
  malformed_csv: ['第 {row} 行不符合 CSV 格式'],
  row_too_long: ['内容过长，或有未闭合的引号'],
  open_quote: ['有未闭合的引号'],
  stray_quote: ['有引号未在本行闭合，把下一行也包含了进来。请删除该引号'],
  too_many_cells_in_row: ['此行的单元格比表头多。含有分隔符的内容请用引号括起来'],
  column_twice: ['出现了两次：{first} 和 {second}。请改名或删除其中一列'],
  totals_row: ['这是合计行，不是商品，请删除'],
  other_price_unit: ['单位应为 {currency}，而不是 {unit}'],
  other_count_unit: ['应按单件计数，而不是 {unit}'],
  not_an_amount: ['应为 {currency} 金额（如 {example}），而不是 {value}'],
  not_a_whole_number: ['应为 {min} 到 {max} 之间的整数，而不是 {value}'],
  not_a_decimal: ['应为 {min} 到 {max} 之间的数字，且小数位不能过多，而不是 {value}'],
  ambiguous_number: ['{value} 有歧义。请去掉千位分隔符和多余的小数位'],
  not_a_time: ['应为年份在前的日期和时间（如 2027-11-11 20:00），而不是 {value}'],
  clock_change: ['因 {timeZone} 的夏令时调整，该时刻不存在或出现两次。请注明时差，如 +01:00'],
  lost_digits: ['在表格中丢失了数位，变成了 {value}。请将单元格设为文本后重新输入'],
  lost_characters: ['含有保存文件时丢失的字符'],
  became_date: ['被表格软件改成了日期。请将单元格设为文本后重新输入'],
  became_percentage: ['被表格软件改成了百分比。请将单元格设为文本后重新输入'],
  damaged_cell: ['已损坏'],
  uncalculated_formula: ['含有尚未计算的公式。请用表格软件打开后重新保存'],
  cell_error: ['含有错误值 {error}'],

  // What an import decided
  column_chosen: ['取自 {first}，而不是 {second}'],
  column_not_of_sale: ['{heading} 下的内容与本场活动不符，已忽略'],
  ordinary_price: ['从第 {row} 行起，有 {count} 种新商品没有其他价格，取自 {heading}'],
  prices_ended: ['从第 {row} 行起，有 {count} 个促销价在本活动开始前已结束，未采用'],
  rows_skipped: ['从第 {row} 行起，有 {count} 行只是图片或父商品，已跳过'],
  price_unit_assumed: ['标注为 {unit}，按 {currency} 读取'],
  count_unit_assumed: ['标注为 {unit}，按单件读取'],
  read_as_shown: ['实际内容为 {held}，按表格显示的 {shown} 读取'],

  // One for each person, and invitations
  claim_names: ['应为最多 {max} 个互不相同的字段名', 'must be at most {max} different fields'],
  one_per_fixed: ['出现首个订单或报名后不能更改'],
  text_list: ['应为 1 到 {max} 行', 'must be 1 to {max} lines'],
  code_twice: ['与 {first} 是同一个邀请码'],
  no_invitation_heading: ['没有表头。前几行中须有名为“邀请码”或“买家编号”的列'],
  no_invitations: ['表头下没有邀请码或买家编号'],
  code_and_buyer_id: ['同时有邀请码和买家编号，请删去其中一列'],
  more_cells_than_headings: ['单元格比表头多，请给文本加上引号'],
  too_many_invitations: ['会使本活动的邀请超过 {max} 个'],
  too_many_open_invitations: ['会使所有未关闭活动的邀请合计超过 {max} 个'],

  // A region's file
  not_utf8: ['应为 UTF-8 编码'],
  json_syntax: ['第 {line} 行第 {column} 列（{near} 附近）不符合 JSON 格式'],
  json_cut_short: ['在第 {line} 行第 {column} 列中断，文件可能不完整'],
  nested_too_deeply: ['嵌套层级过深'],
  geojson_object: ['应为 GeoJSON 对象'],
  geojson_type: ['应为以下之一：{types}'],
  geojson_list: ['应为至少有 {min} 项的列表'],
  no_polygon: ['文件中没有面状区域：需要 Polygon 或 MultiPolygon'],
  open_ring: ['边界没有闭合：最后一个点必须与第一个点相同'],
  position_swapped: ['纬度为 {latitude}，经纬度可能写反了：经度应在前'],
  position_range: ['经度应在 -180 到 180 之间，纬度应在 -90 到 90 之间'],
  crosses_antimeridian: ['从经度 {from} 到 {to} 的边会绕地球大半圈。请沿 180 度经线拆分图形'],
  too_many_positions: ['有 {count} 个点，超过上限 {max}，请简化边界'],

  // Payments, reports and webhooks
  above_payment: ['不能超过付款金额', 'must not be above the payment'],
  not_bought: ['订单 {orderId} 不是这笔付款购买的', 'names order {orderId}, which this payment did not buy'],
  too_many_periods: ['超过 {max} 个时段，请选择更大的时间单位'],
  url: ['应为 http:// 或 https:// 开头的地址，最多 {max} 个字符，且不含用户名和密码'],
  private_address: ['不能是内网或本机地址，除非设置了 WEBHOOK_ALLOW_PRIVATE=true'],
};

export function fieldErrorIn(language: Language, { code = '', message, params }: FieldError): string {
  return worded(language, FIELD_ERRORS[code], message, params);
}
