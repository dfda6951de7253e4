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

const read = async (file: string | Buffer, currency = 'CNY') =>
  (await readItemFile(Buffer.from(file), currency)).changes;

async function refusal(file: string | Buffer, currency?: string): Promise<string> {
  const problem = await read(file, currency).then(
    (changes) => Promise.reject(new Error(`Read as ${JSON.stringify(changes)}`)),
    (error) => error,
  );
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
    'UTF-16LE without a BOM': (text: string) => Buffer.from(text, 'utf16le'),
  };
  const layouts = [
    [ENGLISH, ...ROWS],
    [CHINESE, ...ROWS],
    [['双11 商品, 价格; 库存'], [], ['', '', '', '', ''], CHINESE, [], ROWS[0]!, ['', '', '', '', ''], ROWS[1]!, []],
    [[' SKU ', 'Title', '价格（元）', 'STOCK*', 'Limit per buyer'], ...ROWS].map((row) => row.toReversed()),
    [[...ENGLISH, '备注'], ...ROWS.map((row) => [...row, 'x'])].map((row) => ['', ...row]),
    [ENGLISH, ROWS[0]!, ENGLISH, ROWS[1]!.slice(0, 4)],
  ];

  it.each(Object.entries(encodings))('gives the same items in %s, whatever the layout', async (_name, encode) => {
    for (const rows of layouts) {
      for (const [delimiter, newline] of [',\r\n', ';\n', '\t\r'].map((pair) => [pair[0], pair.slice(1)])) {
        expect(await read(encode(csv(rows, delimiter, newline)))).toEqual(ITEMS);
      }
    }
  });

  it("takes Excel's hint line, its text formulas and its million empty rows", async () => {
    const file = `sep=;\r\nsku;stock\r\n"=""00123""";5\r\n${';\r\n'.repeat(1_000_000)}`;
    expect(await read(file)).toEqual([{ sku: '00123', stock: 5 }]);
  });

  it("tells a Western Excel's accents from GBK", async () => {
    const titled = async (title: string, encoding: string) =>
      (await read(iconv.encode(`sku;title\nA;${title}`, encoding)))[0]!.title;
    for (const title of ['Café crème €', 'Größe']) expect(await titled(title, 'windows1252')).toBe(title);
    for (const title of ['壳', 'iPhone壳', '茶X']) expect(await titled(title, 'gbk')).toBe(title);
  });

  it.each(['gbk', 'utf8'])('reads the one Chinese title at the end of a long list in %s', async (encoding) => {
    const plain = Array.from({ length: 999 }, (_, at) => [`S${at}`, 'Plain cotton shirt', 'A note. '.repeat(40)]);
    const file = iconv.encode(csv([['sku', 'title', 'note'], ...plain, ['A', '华为手机', '']]), encoding);
    expect((await read(file)).at(-1)).toEqual({ sku: 'A', title: '华为手机' });
  });

  it.each([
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

describe('a workbook', () => {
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
