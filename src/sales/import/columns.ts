import type { Row } from '../../files/sheet.js';

/** In lower case, without spaces or punctuation. */
const HEADINGS = {
  sku: 'sku skucode skuid itemcode productcode 商品编码 商品编号 编码 货号 商家编码 sku编码 商品編碼',
  title: 'title name itemname productname itemtitle producttitle 商品名称 名称 商品名 品名 标题 商品标题 商品名稱',
  price: 'price unitprice 价格 单价 售价 價格 价 價',
  stock: 'stock quantity qty inventory 库存 库存数量 库存量 数量 庫存',
  limit: 'limit limitperbuyer purchaselimit 限购 限购数量 每人限购 限購',
  group: 'group 分组 分組',
  variant: 'variant 规格 規格',
  'stock of': 'stockof sharesthestockof 与此商品共用库存 共用库存 共用庫存',
  'starts at': 'startsat slotstarts 场次开始 开始时间 開始時間',
  'ends at': 'endsat slotends 场次结束 结束时间 結束時間',
};

export type Column = keyof typeof HEADINGS;

export const COLUMNS = Object.keys(HEADINGS) as Column[];

/** The column of each field of an item that a file can set. */
export const COLUMN_OF = {
  sku: 'sku',
  title: 'title',
  price: 'price',
  stock: 'stock',
  limitPerBuyer: 'limit',
  group: 'group',
  variant: 'variant',
  stockOf: 'stock of',
  startsAt: 'starts at',
  endsAt: 'ends at',
} as const satisfies Record<string, Column>;

export type ImportField = keyof typeof COLUMN_OF;

export const FIELDS = Object.keys(COLUMN_OF) as ImportField[];

/** What reading a file needs to know of its sale. */
export interface ImportedSale {
  currency: string;
  startsAt: number;
  endsAt: number;
  groupIds: string[];
  skus: Set<string>;
}

export function fieldAt(rowNumber: number, column: Column | 'currency'): string {
  return `row ${rowNumber}, column ${column}`;
}

/** Before a number's heading, these mark it as the sale's own and not the shop's. An earlier line wins. */
const SALE_WORDS = ['秒杀 秒殺 抢购 闪购 flash flashsale seckill', '活动 活動 sale', '促销 promo promotion deal'];

const STORE_HEADINGS: Partial<Record<Column, string>> = {
  sku: 'variantsku',
  title: '宝贝名称 宝贝标题',
  price: 'variantprice regularprice 商品价格 销售价 一口价 宝贝价格',
  stock: 'variantinventoryqty inventoryquantity stockquantity 商品库存 宝贝数量',
};

const MAX_HEADING_LENGTH = 100;

export interface Heading {
  column: Column;
  /** Of two headings for one column, the lower is read. */
  rank: number;
  /** What stands beside the name, as in `价格（元）` or `Price $`. */
  unit: string;
}

const MEANINGS = new Map<string, Omit<Heading, 'unit'>>();
for (const column of COLUMNS) {
  const names = HEADINGS[column].split(' ');
  const saleWords = ['price', 'stock', 'limit'].includes(column) ? SALE_WORDS : [];
  const ranks = [
    ...saleWords.map((words) => words.split(' ').flatMap((word) => names.map((name) => word + name))),
    names,
    STORE_HEADINGS[column]?.split(' ') ?? [],
  ];
  ranks.forEach((headings, rank) => headings.forEach((heading) => MEANINGS.set(heading, { column, rank })));
}

export function plainName(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

export function headingOf(text = ''): Heading | undefined {
  if (text.length > MAX_HEADING_LENGTH) return undefined;
  const [name = '', ...bracketed] = text.normalize('NFKC').split(/[([\])]/);
  const meaning = MEANINGS.get(plainName(name));
  return meaning && { ...meaning, unit: [...(name.match(/[\p{Sc}%]/gu) ?? []), ...bracketed].join(' ').trim() };
}

/** A heading row names the SKU and at least one other column. */
export function isHeadingRow({ cells }: Row): boolean {
  const columns = new Set(cells.flatMap((cell) => headingOf(cell?.text)?.column ?? []));
  return columns.has('sku') && columns.size > 1;
}
