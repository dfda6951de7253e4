// The parts of a workbook around its sheets.

const PROLOG = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `${SCHEMAS}/spreadsheetml/2006/main`;
const RELATIONSHIPS = `${SCHEMAS}/officeDocument/2006/relationships`;
const CONTENT_TYPE = 'application/vnd.openxmlformats-officedocument.spreadsheetml';
const TEXT_FORMAT = 49;
const FIRST_OWN_FORMAT = 164;
const MONEY_FORMATS = ['0', '0.0', '0.00', '0.000', '0.0000'];

/** Places in the list of cell styles. Money's is followed by one for each further decimal. */
export const STYLE = { text: 1, heading: 2, money: 3 };

export function sheetPath(number: number): string {
  return `xl/worksheets/sheet${number}.xml`;
}

/** The heading row stays in view. */
export function sheetStart(widths: number[]): string {
  const pane = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>';
  const columns = widths.map((width, at) => `<col min="${at + 1}" max="${at + 1}" width="${width}" customWidth="1"/>`);
  return `${PROLOG}<worksheet xmlns="${MAIN}"><sheetViews><sheetView workbookViewId="0">${pane}</sheetView></sheetViews><cols>${columns.join('')}</cols><sheetData>`;
}

export const SHEET_END = '</sheetData></worksheet>';

/** By path. They follow the sheets, since only then is the number of sheets known. */
export function workbookParts(name: string, sheetCount: number): Record<string, string> {
  const numbers = Array.from({ length: sheetCount }, (_, at) => at + 1);
  const override = (path: string, type: string): string =>
    `<Override PartName="/${path}" ContentType="${CONTENT_TYPE}.${type}+xml"/>`;
  const sheets = numbers.map((n) => `<sheet name="${n === 1 ? name : `${name} ${n}`}" sheetId="${n}" r:id="rId${n}"/>`);
  return {
    'xl/workbook.xml': `${PROLOG}<workbook xmlns="${MAIN}" xmlns:r="${RELATIONSHIPS}"><bookViews><workbookView/></bookViews><sheets>${sheets.join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': relationships([
      ...numbers.map((n): [string, string] => ['worksheet', `worksheets/sheet${n}.xml`]),
      ['styles', 'styles.xml'],
    ]),
    'xl/styles.xml': styles(),
    '_rels/.rels': relationships([['officeDocument', 'xl/workbook.xml']]),
    '[Content_Types].xml': [
      `${PROLOG}<Types xmlns="${SCHEMAS}/package/2006/content-types">`,
      '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>',
      '<Default Extension="xml" ContentType="application/xml"/>',
      override('xl/workbook.xml', 'sheet.main'),
      override('xl/styles.xml', 'styles'),
      ...numbers.map((n) => override(sheetPath(n), 'worksheet')),
      '</Types>',
    ].join(''),
  };
}

function relationships(links: [type: string, target: string][]): string {
  const entries = links.map(
    ([type, target], at) => `<Relationship Id="rId${at + 1}" Type="${RELATIONSHIPS}/${type}" Target="${target}"/>`,
  );
  return `${PROLOG}<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${entries.join('')}</Relationships>`;
}

function styles(): string {
  const list = (tag: string, entries: string[]): string =>
    `<${tag} count="${entries.length}">${entries.join('')}</${tag}>`;
  const font = (weight: string): string => `<font>${weight}<sz val="11"/><name val="Calibri"/></font>`;
  const fill = (pattern: string): string => `<fill><patternFill patternType="${pattern}"/></fill>`;
  const style = (format: number, fontId = 0): string =>
    `<xf numFmtId="${format}" fontId="${fontId}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`;
  const formats = MONEY_FORMATS.map((code, at) => `<numFmt numFmtId="${FIRST_OWN_FORMAT + at}" formatCode="${code}"/>`);
  const moneyStyles = MONEY_FORMATS.map((_, at) => style(FIRST_OWN_FORMAT + at));
  return [
    `${PROLOG}<styleSheet xmlns="${MAIN}">`,
    list('numFmts', formats),
    list('fonts', [font(''), font('<b/>')]),
    list('fills', [fill('none'), fill('gray125')]),
    list('borders', ['<border><left/><right/><top/><bottom/><diagonal/></border>']),
    list('cellStyleXfs', ['<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>']),
    list('cellXfs', [style(0), style(TEXT_FORMAT), style(TEXT_FORMAT, 1), ...moneyStyles]),
    list('cellStyles', ['<cellStyle name="Normal" xfId="0" builtinId="0"/>']),
    '</styleSheet>',
  ].join('');
}
