import { fault, quoted, remark, unreadable } from '../files/faults.js';
import { type Cell, HEADING_WITHIN_ROWS, isBlank, type Row, type TableKind } from '../files/sheet.js';
import { readTable, type Table } from '../files/table.js';
import { Problem } from '../http/problems/problem.js';
import { MAX_BUYER_ID_LENGTH } from '../http/validation/formats.js';
import { nameOf } from '../sales/import/texts.js';
import { type Candidate, type Invitee, inviteesOf, MAX_INVITATIONS } from './invitees.js';

const COLUMNS = [
  {
    kind: 'code',
    name: 'code',
    heading: /^(?:(?:personal|invitation|invite|access)?codes?|邀请码|专属码|兑换码|访问码)$/,
  },
  { kind: 'buyerId', name: 'buyer id', heading: /^(?:buyerids?|(?:买家|用户)(?:id|编号))$/ },
] as const;

type Column = (typeof COLUMNS)[number] & { at: number };

const INVITATIONS: TableKind = {
  isHeadingRow: (row) => columnsIn(row).length > 0,
  noHeading: remark(
    'no_invitation_heading',
    'has no heading row. One of its first rows must name the column code (邀请码) or buyer id (买家编号)',
  ),
  maxRows: MAX_INVITATIONS + HEADING_WITHIN_ROWS,
};

export async function readInvitationFile(bytes: Buffer, charset?: string): Promise<Invitee[]> {
  const invitees = await inviteesOf(candidatesIn(await readTable(bytes, INVITATIONS, charset)));
  if (invitees.length === 0) throw unreadable('no_invitations', 'has no code or buyer id under its heading row');
  return invitees;
}

function columnsIn({ cells }: Row): Column[] {
  return cells.flatMap((cell, at) => {
    const plain = (cell?.text ?? '')
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[\s_*:-]/g, '');
    return COLUMNS.filter(({ heading }) => heading.test(plain)).map((column) => ({ ...column, at }));
  });
}

function* candidatesIn({ heading, rows, delimiter }: Table): Generator<Candidate> {
  const columns = columnsIn(heading);
  for (const { name, at } of columns) {
    const earlier = columns.find((other) => other.name === name && other.at < at);
    if (!earlier) continue;
    const [first, second] = [quoted(heading.cells[earlier.at]!.text), quoted(heading.cells[at]!.text)];
    const message = `is there twice, as ${first} and ${second}. Rename or remove one`;
    throw Problem.invalidField(`row ${heading.number}, column ${name}`, message, 'column_twice', { first, second });
  }
  for (const { number, cells } of rows) {
    if (number <= heading.number) continue;
    const field = `row ${number}`;
    const [column, other] = columns.filter(({ at }) => !isBlank(cells[at]));
    if (delimiter && !cells.slice(heading.cells.length).every(isBlank)) {
      yield {
        field,
        ...fault('more_cells_than_headings', 'has more cells than the heading row. Put its text in quotes'),
      };
    } else if (delimiter && holdsTwoRows(cells, heading, columns, delimiter)) {
      yield {
        field,
        ...fault('stray_quote', 'has a quote that is not closed on its line, and so takes in the next row'),
      };
    } else if (other) {
      yield { field, ...fault('code_and_buyer_id', 'has both a code and a buyer id. Remove one of the two columns') };
    } else if (column) {
      yield candidateOf(`${field}, column ${column.name}`, column, cells[column.at]!);
    }
  }
}

/** A stray quote in a column that is ignored would swallow the invitations below it. An address may have several lines, though. */
function holdsTwoRows(cells: Row['cells'], heading: Row, columns: Column[], delimiter: string): boolean {
  const lines = cells
    .map((cell) => cell?.text)
    .join(delimiter)
    .split(/[\r\n]+/);
  const isInvitation = (texts: string[]): boolean =>
    texts.length === heading.cells.length &&
    columns.some(({ kind, at }) => (kind === 'code' ? /^\S{8,}$/ : /^\S+$/).test(texts[at]!.trim()));
  return lines.filter((line) => isInvitation(line.split(delimiter))).length > 1;
}

function candidateOf(field: string, { kind }: Column, cell: Cell): Candidate {
  const reading = cell.fault ? { fault: cell.fault } : nameOf(cell, MAX_BUYER_ID_LENGTH);
  return 'fault' in reading ? { field, fault: reading.fault } : { field, kind, value: reading.value };
}
