import type { Row } from './sheet.js';

/** In lower case, without spaces or punctuation. */
const HEADINGS = {
  sku: 'sku skucode skuid itemcode productcode 商品编码 商品编号 编码 货号 商家编码 sku编码 商品編碼',
  title: 'title name itemname productname itemtitle producttitle 商品名称 名称 商品名 品名 标题 商品标题 商品名稱',
  price: 'price unitprice saleprice 价格 单价 售价 秒杀价 活动价 價格',
  stock: 'stock quantity qty inventory 库存 库存数量 库存量 数量 活动库存 庫存',
  limit: 'limit limitperbuyer purchaselimit 限购 限购数量 每人限购 限購',
};

export type Column = keyof typeof HEADINGS;

export const COLUMNS = Object.keys(HEADINGS) as Column[];

const COLUMN_BY_HEADING = new Map(
  COLUMNS.flatMap((column) => HEADINGS[column].split(' ').map((heading) => [heading, column] as const)),
);

// The rows above the heading row are titles and notes.
export const HEADING_WITHIN_ROWS = 50;
const MAX_HEADING_LENGTH = 100;

export interface Heading {
  column: Column;
  /** What follows in brackets, as in `价格（元）`. */
  unit: string;
}

export function headingOf(text = ''): Heading | undefined {
  if (text.length > MAX_HEADING_LENGTH) return undefined;
  const [name = '', unit = ''] = text.normalize('NFKC').split(/[([\])]/);
  const column = COLUMN_BY_HEADING.get(name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, ''));
  return column && { column, unit: unit.trim() };
}

/** The first row that names the SKU and at least one other column. */
export function findHeadingRow(rows: Row[]): Row | undefined {
  return rows.slice(0, HEADING_WITHIN_ROWS).find(({ cells }) => {
    const columns = new Set(cells.flatMap((cell) => headingOf(cell?.text)?.column ?? []));
    return columns.has('sku') && columns.size > 1;
  });
}
