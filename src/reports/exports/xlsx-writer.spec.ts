import { randomBytes } from 'node:crypto';
import ExcelJS from 'exceljs';
import { strFromU8, unzipSync } from 'fflate';
import type { Table } from './tables.js';
import { writeFile } from './xlsx-writer.js';

async function fileOf(pages: Table['pages'], maxSheetRows?: number) {
  const chunks = [];
  const table = { name: 'orders', columns: [{ name: 'id', width: 9 }], pages };
  for await (const chunk of writeFile(table, maxSheetRows)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

async function sheetsOf(file: Buffer) {
  const { worksheets } = await new ExcelJS.Workbook().xlsx.load(file as any);
  return Object.fromEntries(worksheets.map((sheet) => [sheet.name, sheet.getColumn(1).values.slice(1)]));
}

it('goes on in further sheets past the limit of rows, and leaves no empty one', async () => {
  const pages = [
    [[1], [2], [3]],
    [[4], [5], [6]],
  ];
  expect(await sheetsOf(await fileOf(pages, 3))).toEqual({
    orders: ['id', 1, 2],
    'orders 2': ['id', 3, 4],
    'orders 3': ['id', 5, 6],
  });
});

it('writes the headings of a table without rows', async () => {
  expect(await sheetsOf(await fileOf([]))).toEqual({ orders: ['id'] });
});

it('escapes what XML cannot hold, and what looks like such an escape', async () => {
  const parts = unzipSync(await fileOf([[[' <a>&\u0001\uFFFF_x0041_😀']]]));
  expect(strFromU8(parts['xl/worksheets/sheet1.xml']!)).toContain(
    '<t xml:space="preserve"> &lt;a&gt;&amp;_x0001__xFFFF__x005F_x0041_😀</t>',
  );
});

it('fails, and does not end the file, if a page cannot be read', async () => {
  async function* pages() {
    yield [[1]];
    throw new Error('MySQL went away');
  }
  await expect(fileOf(pages())).rejects.toThrow('MySQL went away');
});

it('reads only a few pages ahead of what has been taken', async () => {
  let [pagesRead, bytesTaken, mostAhead] = [0, 0, 0];
  // Random bytes do not pack, so each page adds at least this much to the file.
  const pageBytes = 15_000;
  function* pages() {
    for (; pagesRead < 200; pagesRead++) yield [[randomBytes(pageBytes).toString('base64')]];
  }
  for await (const chunk of writeFile({ name: 'orders', columns: [{ name: 'id', width: 9 }], pages: pages() })) {
    mostAhead = Math.max(mostAhead, pagesRead - bytesTaken / pageBytes);
    bytesTaken += chunk.length;
    await new Promise((resolve) => setTimeout(resolve, 2));
  }
  expect(pagesRead).toBe(200);
  expect(mostAhead).toBeLessThan(40);
});
