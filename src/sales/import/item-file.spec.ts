import ExcelJS from 'exceljs';
import { strToU8, unzipSync, zipSync } from 'fflate';
import iconv from 'iconv-lite';
import { readItemFile } from './item-file.js';

const ROWS = [
  ['00123', '华为手机, "Pro"', '1299.00', '1000', '2'],
  ['CASE-1', '手机壳', '19.90', '50', ''],
];
const ITEMS = [
  { sku: '00123', title: '华为手机, "Pro"', price: 129_900, stock: 1000, limitPerBuyer: 2 },
  { sku: 'CASE-1', title: '手机壳', price: 1990, stock: 50 },
];
const ENGLISH = ['sku', 'title', 'price', 'stock', 'limit'];
const CHINESE = ['商品编码', '商品名称', '价格', '库存', '限购'];

function csv(rows: string[][], delimiter = ',', newline = '\r\n'): string {
  const quote = (text: string) =>
    /["\n]/.test(text) || text.includes(delimiter) ? `"${text.replaceAll('"', '""')}"` : text;
  return rows.map((row) => row.map(quote).join(delimiter) + newline).join('');
}

async function xlsx(rows: unknown[][], edit?: (sheet: ExcelJS.Worksheet) => void): Promise<Buffer> {
  const workbook = new ExcelJS.Workbook();
  workbook.addWorksheet('说明').addRow(['Fill in the next sheet']);
  const sheet = workbook.addWorksheet('商品');
  sheet.addRows(rows);
  edit?.(sheet);
  return Buffer.from(await workbook.xlsx.writeBuffer());
}

const oneItem = (headings: string[], row: unknown[], edit: Parameters<typeof xlsx>[1]) => xlsx([headings, row], edit);

const SALE = {
  currency: 'CNY',
  startsAt: Date.parse('2027-10-30T00:00:00Z'),
  endsAt: Date.parse('2027-11-12T00:00:00Z'),
  groupIds: ['shoes'],
  skus: new Set(['OLD']),
};

const readFile = (file: string | Buffer, sale = {}, options = {}) =>
  readItemFile(Buffer.from(file), { ...SALE, ...sale }, options);
const read = async (file: string | Buffer, currency = 'CNY', options = {}) =>
  (await readFile(file, { currency }, options)).changes;
const noteCodes = async (file: string | Buffer) => (await readFile(file)).notes.map(({ code }) => code);

async function refusal(file: string | Buffer, currency?: string, options = {}): Promise<string> {
  const problem = await read(file, currency, options).then(
    (changes) => Promise.reject(new Error(`Read as ${JSON.stringify(changes)}`)),
    (error) => error,
  );
  for (const { code } of problem.fields.errors ?? []) expect(code).not.toBe('invalid');
  return `${problem.status} ${problem.detail}`;
}

const pricesFile = (...prices: string[]) => csv([['sku', 'price'], ...prices.map((price, at) => [`S${at}`, price])]);

describe('a CSV as people save it', () => {
  const encodings = {
    'UTF-8': (text: string) => Buffer.from(text),
    'UTF-8 with a BOM': (text: string) => Buffer.from(`\uFEFF${text}`),
    GBK: (text: string) => iconv.encode(text, 'gbk'),
    'UTF-16LE': (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
    'UTF-16BE': (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  };
  const layouts = [
    [ENGLISH, ...ROWS],
    [CHINESE, ...ROWS],
    [['双11 商品, 价格; 库存'], [], ['', '', '', '', ''], CHINESE, [], ROWS[0]!, ['', '', '', '', ''], ROWS[1]!, []],
    [[' SKU ', 'Title', '价格（元）', 'STOCK*', 'Limit per buyer'], ...ROWS].map((row) => row.toReversed()),
    [[...ENGLISH, '备注'], ...ROWS.map((row) => [...row, 'x'])].map((row) => ['', ...row]),
    [ENGLISH, ROWS[0]!, ENGLISH, ROWS[1]!.slice(0, 4)],
  ];

  it.each(Object.entries(encodings))('gives the same items in %s, whatever the layout', async (name, encode) => {
    for (const rows of layouts) {
      for (const [delimiter, newline] of [',\r\n', ';\n', '\t\r'].map((pair) => [pair[0], pair.slice(1)])) {
        const options = name === 'GBK' ? { charset: 'gbk' } : {};
        expect(await read(encode(csv(rows, delimiter, newline)), 'CNY', options)).toEqual(ITEMS);
      }
    }
  });

  it('refuses UTF-16 without a BOM until it is named', async () => {
    for (const file of layouts.flatMap((rows) => [',', '\t'].map((mark) => Buffer.from(csv(rows, mark), 'utf16le')))) {
      expect(await refusal(file)).toContain('400 charset must name');
      expect(await read(file, 'CNY', { charset: 'utf-16le' })).toEqual(ITEMS);
    }
  });

  it("takes Excel's hint line, its text formulas and its million empty rows", async () => {
    const file = `sep=;\r\nsku;stock\r\n"=""00123""";5\r\n${';\r\n'.repeat(1_000_000)}`;
    expect(await read(file)).toEqual([{ sku: '00123', stock: 5 }]);
  });

  it.each([
    ['windows-1252', ['Größe', 'PROMOÇÃO', 'Café crème €', 'Müsli', 'Men’s']],
    ['gbk', ['壳', 'iPhone壳', '茶X', 'iPhone壳pro', '手机壳', '均码']],
    ['gb18030', ['𠮷野家 €']],
    ['Shift_JIS', ['抹茶ラテ']],
    ['big5', ['藍牙耳機']],
    ['euc-kr', ['똠얌꿍']],
  ])('refuses a file in %s until its charset is named, and then reads it rightly', async (charset, titles) => {
    for (const title of titles) {
      const file = iconv.encode(`sku;title\nA;${title}`, charset);
      expect(await refusal(file)).toContain("400 charset must name the file's encoding");
      expect(await readFile(file, {}, { charset })).toMatchObject({
        changes: [{ title }],
        charset: charset.toLowerCase(),
      });
    }
  });

  it('misses no Chinese title below many English rows', async () => {
    const plain = Array.from({ length: 999 }, (_, at) => [`S${at}`, 'Plain cotton shirt', 'A note. '.repeat(40)]);
    const text = csv([['sku', 'title', 'note'], ...plain, ['A', '华为手机', '']]);
    const gbk = iconv.encode(text, 'gbk');
    expect(await refusal(gbk)).toContain('400 charset');
    for (const items of [await read(text), await read(gbk, 'CNY', { charset: 'gbk' })]) {
      expect(items.at(-1)).toEqual({ sku: 'A', title: '华为手机' });
    }
  });

  it.each(['BMX sale', 'GIF89a mugs', 'MZ week', '%PDF-guides', 'ID3 tags'])(
    'reads a file that starts with %s',
    async (title) => {
      expect(await read(`${title}\nsku,stock\nA,1`)).toEqual([{ sku: 'A', stock: 1 }]);
    },
  );

  it.each(['utf-8', 'utf-16le', 'utf-16be'])('obeys the byte order mark of %s, whatever is named', async (charset) => {
    const file = iconv.encode('sku,title\nA,手机', charset, { addBOM: true });
    expect(await readFile(file, {}, { charset: 'gb18030' })).toMatchObject({ changes: [{ title: '手机' }], charset });
    expect(await refusal(file.subarray(0, -1))).toContain(`400 charset is ${charset} by the file's byte order mark`);
  });

  it('names the charset that it read, and refuses one that is unknown or does not fit', async () => {
    const files = ['sku,title\nA,手机', 'sku,title\nA,B', await xlsx([ENGLISH, ...ROWS])];
    const charsets = await Promise.all(files.map(async (file) => (await readFile(file)).charset));
    expect(charsets).toEqual(['utf-8', 'utf-8', null]);
    const western = iconv.encode('sku,title\nA,Café', 'windows-1252');
    for (const charset of ['utf-8', 'gb18030', 'shift_jis', 'ascii']) {
      expect(await refusal(western, 'CNY', { charset })).toMatch(new RegExp(`^400 charset .* not text in ${charset}`));
    }
    for (const charset of ['klingon', 'constructor']) {
      expect(await refusal(western, 'CNY', { charset })).toContain('400 charset must name an encoding');
    }
  });

  it('drops an apostrophe only where it guards digits or a formula', async () => {
    expect(await read("sku,title\n'0042,'=Deal\n'7A,'90s jacket")).toEqual([
      { sku: '0042', title: '=Deal' },
      { sku: "'7A", title: "'90s jacket" },
    ]);
  });

  it('takes a table that was copied from Markdown', async () => {
    for (const file of ['```csv\nsku,stock\nA,1\n```\n', '| sku | stock |\n| --- | ---: |\n| A | 1 |']) {
      expect(await read(file)).toEqual([{ sku: 'A', stock: 1 }]);
    }
  });

  it('keeps a title of several lines, with separators in it', async () => {
    const title = 'Mug, tall\nsizes 1,2';
    expect(await read(csv([ENGLISH, ['A', title, '3', '4', '']]))).toEqual([{ sku: 'A', title, price: 300, stock: 4 }]);
  });

  it.each([
    ['sku,title,price,stock\nA,"Big bowl,3.00,2\nB,Pan 9",8.00,4', 'row 2 has a quote that is not closed'],
    ['sku,price,title\nA,3,"Bowl\nB,4,Lid\nC,8,Pan 9"', 'row 2 has a quote that is not closed'],
    ['sku,title,price\nA,"Bowl,3\nB,"Pan",8', 'row 2 has a quote that is not closed'],
    ['sku,price\nA,1.30E+03', 'row 2, column price lost digits'],
    ['', 'is empty'],
    ['a,b\n1,2', 'has no heading row'],
    ['sku,price\n', 'has no items'],
    ['sku,price,单价\nA,1,2', 'row 1, column price is there twice'],
    ['sku,价格(分)\nA,1990', 'row 1, column price must be in whole CNY'],
    ['sku,price\n\n,1', 'row 3, column sku is required'],
    ['sku,price\n6.90123E+12,1', 'row 2, column sku lost digits'],
    ['sku,price,stock\nA,1,2\n合计,1,2', 'row 3, column sku starts a row of totals'],
    ['sku,price,stock,limit\nA,19,90,100,', 'row 2, column price is in a row with more cells'],
    ['sku,price,title\nA,1,Phone, black', 'row 2, column title is in a row with more cells'],
    ['sku,title\nA,"two\nlines"\nB,"open\nC,x', 'row 3 has a quote that is never closed'],
    ['sku,stock\nA,1.000', 'row 2, column stock is ambiguous'],
    ['sku,stock\nA,1.5', 'row 2, column stock must be a whole number'],
    ['sku,limit\nA,0', 'row 2, column limit must be a whole number from 1'],
    [`sku,stock\n${'A,1\n'.repeat(1001)}`, 'row 1002, column sku is one too many'],
    [`sku,stock\n${'A,1\n'.repeat(1_000_000)}`, 'has more than 20000 rows'],
    [`sku,stock\nA${','.repeat(4_000_000)}1`, 'row 2 is too long'],
    [Buffer.from('89504e470d0a1a0a0000000d4948445200000000', 'hex'), 'is not text'],
    [Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'is an old .xls'],
  ])('names the cause of refusal %#', async (file, cause) => {
    const message = await refusal(file);
    expect(message).toMatch(/^400 /);
    expect(message).toContain(cause);
  });
});

describe('prices', () => {
  it.each([
    [
      'CNY',
      ['1,299.00', '¥19.90', '19,90', '￥１９．９', '19.9元', 'CNY 5', '0', '.5'],
      [129_900, 1990, 1990, 1990, 1990, 500, 0, 50],
    ],
    ['CNY', ['1,299', '0.07', '19.900'], [129_900, 7, 1990]],
    ['CNY', ['¥1,299', '1,299,000'], [129_900, 129_900_000]],
    ['EUR', ['1.299', '1.299,50 €', '1\u202F299,5', "1'299,00"], [129_900, 129_950, 129_950, 129_900]],
    ['CNY', ['1.29900E+03', '1.990e1', '7.0E-02'], [129_900, 1990, 7]],
    ['JPY', ['1,299', '980円'], [1299, 980]],
    ['KWD', ['1.299', '2'], [1299, 2000]],
  ])('in %s reads %j exactly', async (currency, prices, minor) => {
    expect((await read(pricesFile(...prices), currency)).map(({ price }) => price)).toEqual(minor);
  });

  it.each([
    ['CNY', ['1,299'], 'is ambiguous'],
    ['CNY', ['1.299', '1.50', '1,50'], 'is ambiguous'],
    ['KWD', ['1,299'], 'is ambiguous'],
    ['CNY', ['19.999', '1.50'], 'must be a number with at most 2 decimals'],
    ['JPY', ['19.90'], 'must be a whole number'],
    ['CNY', ['$19.90'], 'must be an amount in CNY'],
    ...['-1', '(1)', '1万', 'free', '5%'].map((price) => ['CNY', [price], 'must be an amount'] as const),
    ...['1,2,3', '1e3', '19 90', '1.2.3,4', '1000000001'].map((price) => ['CNY', [price], 'must be a number'] as const),
  ])('in %s refuses the first of %j', async (currency, prices, cause) => {
    expect(await refusal(pricesFile(...prices), currency)).toContain(`400 row 2, column price ${cause}`);
  });
});

describe('units', () => {
  it.each([
    '万',
    '万元',
    '美元',
    '港币',
    '含税,日元',
    'USD',
    'in usd',
    'US dollars',
    '€',
    'cents',
    "'000",
    'k',
    '积分',
  ])('refuses prices in %s by that name', async (unit) => {
    expect(await refusal(`sku;价格（${unit}）\nA;2`)).toContain(
      `row 1, column price must be in whole CNY, not in "${unit}"`,
    );
  });

  it.each([
    ['sku,库存（万件）\nA,2', 'row 1, column stock must be in single units, not in "万件"'],
    ['sku,limit (dozens)\nA,2', 'row 1, column limit must be in single units'],
    ['sku,Price $\nA,2', 'not in "$"'],
    ['sku,price (net) (EUR)\nA,2', 'EUR'],
    ['单位：万元\nsku,price\nA,2', 'row 1, column price must be in whole CNY, not in "万元"'],
    ['sku,price,currency\nA,2,CNY\nB,2,USD', 'row 3, column currency must be in whole CNY, not in "USD"'],
  ])('refuses %j', async (file, cause) => {
    expect(await refusal(file)).toContain(cause);
  });

  it.each([
    ['CNY', '价格（人民币元/件）,库存（件）'],
    ['CNY', 'Price (RMB),Stock (pcs)'],
    ['USD', '价格（美元）,库存（必填）'],
    ['USD', 'Price (US$),Stock'],
    ['USD', 'Price (in dollars),Stock'],
    ['SEK', 'Price (kr),Stock'],
  ])('in %s reads %s with nothing to say', async (currency, headings) => {
    expect(await readFile(`单位：万达商贸\nsku,${headings}\nA,2,3`, { currency })).toMatchObject({
      changes: [{ sku: 'A', price: 200, stock: 3 }],
      notes: [],
    });
  });

  it('says so where it reads past words that it does not know', async () => {
    const file = 'sku,Price (all taxes paid),库存（盒）\nA,2,3';
    expect(await noteCodes(file)).toEqual(['price_unit_assumed', 'count_unit_assumed']);
  });

  const formatted = (column: string, value: number, format: string) =>
    oneItem(['sku', column], ['A', value], (sheet) => (sheet.getCell('B2').numFmt = format));

  it.each([
    ['price', '"$"#,##0.00', '"$"'],
    ['price', '#,##0.00\\ [$€-407]', '"€"'],
    ['price', '0.0"万"', '"万"'],
    ['stock', 'General"万件"', '"万件"'],
  ])('refuses a %s in the format %s', async (column, format, unit) => {
    expect(await refusal(await formatted(column, 12, format))).toContain(`not in ${unit}`);
  });

  it('takes a format that only shows a number in another scale, or rounds it to the cent', async () => {
    expect(await read(await formatted('price', 125_000, '0\\.0,"万"'))).toEqual([{ sku: 'A', price: 12_500_000 }]);
    const discounted = await formatted('price', 8.4915, '"¥"0.00');
    expect([await read(discounted), await noteCodes(discounted)]).toEqual([
      [{ sku: 'A', price: 849 }],
      ['read_as_shown'],
    ]);
    expect(await refusal(await formatted('price', 8.4915, '0.0'))).toContain('at most 2 decimals');
  });
});

describe('two columns for one field', () => {
  it.each([
    ['库存,秒杀库存', { stock: 5 }],
    ['活动库存,秒杀数量', { stock: 5 }],
    ['Qty,Sale qty', { stock: 5 }],
    ['价格,秒杀价', { price: 500 }],
    ['促销价,活动价', { price: 500 }],
    ['Regular price,Price', { price: 500 }],
  ])("of %s reads the second, as the sale's own, and says so", async (headings, item) => {
    const [ignored, heading] = headings.split(',');
    expect(await readFile(`sku,${headings}\nA,900,5`)).toMatchObject({
      changes: [{ sku: 'A', ...item }],
      columns: [{ field: 'sku' }, { field: Object.keys(item)[0], heading }],
      ignoredColumns: [ignored],
      notes: [{ code: 'column_chosen' }],
    });
  });

  it("never fills an empty cell with the warehouse's stock", async () => {
    expect(await read('sku,库存,秒杀库存\nA,900,')).toEqual([{ sku: 'A' }]);
  });
});

describe("a store's own export", () => {
  it('of Shopify gives an item for each variant', async () => {
    const file = `Handle,Title,Body (HTML),Option1 Value,Variant SKU,Variant Inventory Qty,Variant Price,Image Src
      tee,Tee,"<p>Soft, light</p>\n<p>1, 2, 3</p>",S,'001,4,9.00,a.png
      tee,,,M,'002,5,9.50,
      tee,,,,,,,b.png
      bag,Bag,,Default Title,BAG,1,20.00,`;
    expect(await read(file)).toEqual([
      { sku: '001', title: 'Tee - S', price: 900, stock: 4 },
      { sku: '002', title: 'Tee - M', price: 950, stock: 5 },
      { sku: 'BAG', title: 'Bag', price: 2000, stock: 1 },
    ]);
    expect(await noteCodes(file)).toEqual(['rows_skipped']);
  });

  it('of WooCommerce gives a new item its regular price if it has no sale price', async () => {
    const file = `Type,SKU,Name,Stock,Sale price,Regular price,Parent
      variable,TEE,Tee,,,,
      variation,TEE-S,Tee - S,4,7,9,TEE
      simple,BAG,Bag,1,,20,
      simple,OLD,Hat,2,,30,`;
    expect((await read(file)).map(({ sku, price }) => [sku, price])).toEqual([
      ['TEE-S', 700],
      ['BAG', 2000],
      ['OLD', undefined],
    ]);
    expect(await noteCodes(file)).toEqual(['column_chosen', 'rows_skipped', 'ordinary_price']);
  });

  it('keeps its own groups and times out of the sale', async () => {
    const file = await readFile('sku,stock,品牌,分组,共用库存,开始时间,结束时间\nA,1,X,家电,否,2019-03-01 09:00,长期');
    expect(file.changes).toEqual([{ sku: 'A', stock: 1 }]);
    expect(file.ignoredColumns).toEqual(['品牌', '分组', '共用库存', '开始时间', '结束时间']);
    expect(file.notes.map(({ code }) => code)).toEqual(Array(4).fill('column_not_of_sale'));
    expect((await readFile('sku,stock,group\nA,1,Toys', { groupIds: [] })).ignoredColumns).toEqual(['group']);
  });
});

describe('a file that could be misread', () => {
  it('is refused for a slot without a date, whatever other columns it has', async () => {
    expect(await refusal('sku,stock,starts at,Remark\nA,1,21:30,late')).toContain(
      'row 2, column starts at must be a date',
    );
  });

  it('gives the regular price where the sale price has ended', async () => {
    const file = csv([
      ['SKU', 'Date sale price ends', 'Sale price', 'Regular price'],
      ['A', '2025-01-05 23:59:59', '4', '12'],
      ['B', '2027-12-01', '5', '13'],
      ['OLD', '2025-01-05', '6', '14'],
    ]);
    expect((await read(file)).map(({ price }) => price)).toEqual([1200, 500, undefined]);
    expect(await noteCodes(file)).toContain('prices_ended');
  });

  it('is told which headings it has, and which it needs', async () => {
    const message = await refusal('Nummer;Preis;Bestand\nA;1,50;3');
    expect(message).toContain('"Nummer", "Preis", "Bestand"');
    expect(message).toContain('must name the column sku');
  });

  it.each(['SKU,Shares the stock of,Slot starts,Slot ends', 'SKU,与此商品共用库存,场次开始,场次结束'])(
    "is read under the form's labels %s",
    async (headings) => {
      const [startsAt, endsAt] = ['2027-11-11T12:00:00.000Z', '2027-11-11T13:00:00.000Z'];
      expect(await read(`${headings}\nA,OLD,${startsAt},${endsAt}`)).toEqual([
        { sku: 'A', stockOf: 'OLD', startsAt, endsAt },
      ]);
    },
  );

  it("keeps a workbook's phonetic guide out of a title", async () => {
    const parts = unzipSync(
      await xlsx([
        ['sku', 'title'],
        ['A', '茶碗'],
      ]),
    );
    const strings = Buffer.from(parts['xl/sharedStrings.xml']).toString();
    const guided = strings.replace('茶碗</t>', '茶碗</t><rPh sb="0" eb="2"><r><t>チャワン</t></r></rPh>');
    expect(guided).not.toBe(strings);
    const file = Buffer.from(zipSync({ ...parts, 'xl/sharedStrings.xml': strToU8(guided) }));
    expect(await read(file)).toEqual([{ sku: 'A', title: '茶碗' }]);
  });
});

describe('groups, shared stock and slots', () => {
  const SHANGHAI = { timeZone: 'Asia/Shanghai' };
  const startsAt = '2027-11-11T12:00:00.000Z';

  it('are read in either language, and removed by a word', async () => {
    for (const headings of ['group,stock of,starts at,ends at', '分组,共用库存,开始时间,结束时间']) {
      const file = `sku,${headings},note\nA,shoes,OLD,2027-11-11T20:00+08:00,none,x\nB,none,无,,,`;
      expect(await read(file)).toEqual([
        { sku: 'A', group: 'shoes', stockOf: 'OLD', startsAt, endsAt: null },
        { sku: 'B', group: null, stockOf: null },
      ]);
    }
  });

  it("reads a time without a zone only in a zone that is named, a workbook's date too", async () => {
    const dated = (date1904: boolean) =>
      oneItem(
        ['sku', 'starts at'],
        ['A', new Date('2027-11-11T20:00:00Z')],
        ({ workbook }) => (workbook.properties.date1904 = date1904),
      );
    const texts = ['2027-11-11 20:00', '2027/11/11 20:00:00', '2027年11月11日 20：00'];
    for (const file of [...texts.map((text) => `sku,starts at\nA,${text}`), await dated(false), await dated(true)]) {
      expect(await read(file, 'CNY', SHANGHAI)).toEqual([{ sku: 'A', startsAt }]);
      expect(await refusal(file)).toContain('row 2, column starts at has no time zone');
    }
  });

  it.each([
    ['11/12/2027 20:00', 'UTC', 'year first'],
    ['2027-11-11', 'UTC', 'a time of day'],
    ['2027-02-30 20:00', 'UTC', 'must be a date'],
    ['2027-10-31 02:30', 'Europe/Berlin', 'when the clocks change'],
    ['2027-03-28 02:30', 'Europe/Berlin', 'when the clocks change'],
    ['2027-11-11 20:00', 'Mars/Base', 'timeZone must be an IANA time zone'],
  ])('refuses %s in %s', async (time, timeZone, cause) => {
    expect(await refusal(`sku,ends at\nA,${time}`, 'CNY', { timeZone })).toContain(cause);
  });
});

describe('a workbook', () => {
  it.each([
    [40.5, '0.00', '40.50'],
    [5678, '00-000', '05-678'],
    [9, '"NO-"000', 'NO-009'],
    ['x', '"NO-"@', 'NO-x'],
    [6901234567892, '0.00E+00', '6901234567892'],
    [6901234567892, '"EAN"General', 'EAN6901234567892'],
  ])('reads the SKU and title %s in the format %s as %s', async (value, format, shown) => {
    const file = await oneItem(['sku', 'title'], [value, value], (sheet) =>
      sheet.getRow(2).eachCell((cell) => (cell.numFmt = format)),
    );
    expect(await read(file)).toEqual([{ sku: shown, title: shown }]);
  });

  it('reads a sheet in any state that is not hidden', async () => {
    const file = await xlsx([ENGLISH, ...ROWS], (sheet) => Object.assign(sheet, { state: 'show' }));
    expect(await read(file)).toEqual(ITEMS);
  });

  it('gives what its user sees', async () => {
    const title = { richText: [{ text: '华为手机, ' }, { text: '"Pro"', font: { bold: true } }] };
    const rows = [
      ['双11'],
      [],
      CHINESE,
      [123, title, '1,299.00', 1000, 2],
      ['CASE-1', '手机壳', { formula: '19.8+0.1', result: 19.8 + 0.1 }, '50'],
      [6901234567892, 'Merged'],
    ];
    const file = await xlsx(rows, (sheet) => {
      sheet.getCell('A4').numFmt = '00000';
      sheet.getCell('C5').numFmt = '[Red]"¥"#,##0.00';
      sheet.mergeCells('A1:E1');
      sheet.mergeCells('D5:D6');
    });
    expect(await read(file)).toEqual([...ITEMS, { sku: '6901234567892', title: 'Merged', stock: 50 }]);
  });

  it.each([
    [[new Date('2027-01-02'), 1], 'column sku was turned into a date'],
    [[131882049735426048, 1], 'column sku lost digits'],
    [['A', { error: '#N/A' }], 'column price holds the error #N/A'],
    [['A', { formula: 'B1*2' }], 'column price holds a formula that was never calculated'],
    [['A', 1.299], 'column price must be a number with at most 2 decimals'],
  ])('refuses %j', async (row, cause) => {
    expect(await refusal(await xlsx([['sku', 'price'], row]))).toContain(`400 row 2, ${cause}`);
  });

  it('does not choose between two sheets of items, unless one is hidden', async () => {
    const withSecond = (state: 'visible' | 'hidden') =>
      xlsx([ENGLISH, ...ROWS], ({ workbook }) => workbook.addWorksheet('Old', { state }).addRows([ENGLISH, ['X']]));
    expect(await refusal(await withSecond('visible'))).toContain('more than one sheet: "商品" and "Old"');
    expect(await read(await withSecond('hidden'))).toEqual(ITEMS);
  });

  it('is refused if it unpacks past the bound, whatever size it claims', async () => {
    const parts = unzipSync(await xlsx([ENGLISH, ...ROWS]));
    const path = 'xl/worksheets/sheet2.xml';
    const bomb = Buffer.from(zipSync({ ...parts, [path]: new Uint8Array(21 * 2 ** 20).fill(32) }, { level: 1 }));
    expect(await refusal(bomb)).toBe('413 The workbook unpacks to more than 20 MiB.');

    const claimedSizeAt = bomb.indexOf(path) - 8;
    expect(bomb.readUInt32LE(claimedSizeAt)).toBe(21 * 2 ** 20);
    bomb.writeUInt32LE(100, claimedSizeAt);
    expect(await refusal(bomb)).toBe('413 The workbook unpacks to more than 20 MiB.');
  });

  it('finds its parts however a zip spells their names, packed or not', async () => {
    const parts = Object.entries(unzipSync(await xlsx([ENGLISH, ...ROWS])));
    for (const spelled of [(path: string) => `/${path}`, (path: string) => path.toUpperCase().replaceAll('/', '\\')]) {
      const file = zipSync(Object.fromEntries(parts.map(([path, bytes]) => [spelled(path), bytes])), { level: 0 });
      expect(await read(Buffer.from(file))).toEqual(ITEMS);
    }
  });

  it('is refused if it is cut short, is another zip, or declares entities', async () => {
    const whole = await xlsx([ENGLISH, ...ROWS]);
    const entities = strToU8('<!DOCTYPE x [<!ENTITY a "b">]><sst><si><t>&a;</t></si></sst>');
    for (const file of [
      whole.subarray(0, whole.length >> 1),
      zipSync({ 'items.csv': strToU8('sku,stock\nA,1') }),
      zipSync({ ...unzipSync(whole), 'xl/sharedStrings.xml': entities }),
    ]) {
      expect(await refusal(Buffer.from(file))).toMatch(/^400 body is .*workbook/);
    }
  });
});
