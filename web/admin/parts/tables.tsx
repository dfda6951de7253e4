import './tables.css';
import { Button, Group, Pagination, Table, VisuallyHidden } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { formatTime } from '../../shared/format.js';
import { t } from '../../shared/text.js';
import { useRead, withQuery } from '../api/requests.js';
import type { Page } from '../api/types.js';
import { Loaded } from './states.js';

const PAGE_ROWS = 25;
const LIST_EVERY_MS = 5000;

export interface Column<Row> {
  /** Left out for a column of buttons. */
  title?: string;
  cell: (row: Row) => ReactNode;
  isNumber?: boolean;
  /** Whether long text may break. The rest keeps to one line, and the table scrolls sideways. */
  wraps?: boolean;
}

export function timeColumn<Row>(title: string, timeOf: (row: Row) => string | null): Column<Row> {
  const cell = (row: Row) => {
    const time = timeOf(row);
    if (!time) return '–';
    return (
      <time dateTime={time} className="date-and-time">
        <span>{formatTime(time, 'yyyy-MM-dd')}</span> <span>{formatTime(time, 'HH:mm:ss')}</span>
      </time>
    );
  };
  return { title, cell };
}

interface RowsProps<Row> {
  columns: Column<Row>[];
  keyOf: (row: Row) => string;
}

function Rows<Row>({ rows, columns, keyOf }: RowsProps<Row> & { rows: Row[] }) {
  const marksOf = ({ title, isNumber, wraps }: Column<Row>) => ({ number: isNumber, wraps, buttons: !title });
  return (
    <Table.ScrollContainer minWidth={0} type="native" pos="relative" className="rows">
      <Table highlightOnHover horizontalSpacing="sm" verticalSpacing="xs">
        <Table.Thead>
          <Table.Tr>
            {columns.map((column, index) => (
              <Table.Th key={index} mod={marksOf(column)} c="dimmed" fw={500}>
                {column.title ?? <VisuallyHidden>{t('Actions')}</VisuallyHidden>}
              </Table.Th>
            ))}
          </Table.Tr>
        </Table.Thead>
        <Table.Tbody>
          {rows.map((row) => (
            <Table.Tr key={keyOf(row)}>
              {columns.map((column, index) => (
                <Table.Td key={index} mod={marksOf(column)} data-title={column.title}>
                  <div>{column.cell(row)}</div>
                </Table.Td>
              ))}
            </Table.Tr>
          ))}
        </Table.Tbody>
      </Table>
    </Table.ScrollContainer>
  );
}

/** One page of a list that is all here, such as a sale's thousand items. */
export function useSlice<Row>(rows: Row[]) {
  const [wanted, setPage] = useState(1);
  const pages = Math.max(1, Math.ceil(rows.length / PAGE_ROWS));
  const page = Math.min(wanted, pages);
  const first = (page - 1) * PAGE_ROWS;
  const controlProps = (control: string) => ({ 'aria-label': control === 'next' ? t('Next') : t('Previous') });
  return {
    first,
    shown: rows.slice(first, first + PAGE_ROWS),
    showRow: (index: number) => setPage(Math.floor(index / PAGE_ROWS) + 1),
    pager: pages > 1 && (
      <Pagination total={pages} value={page} onChange={setPage} getControlProps={controlProps} size="sm" p="sm" />
    ),
  };
}

export function ListTable<Row>({ rows, ...table }: RowsProps<Row> & { rows: Row[] }) {
  const { shown, pager } = useSlice(rows);
  return (
    <>
      <Rows rows={shown} {...table} />
      {pager}
    </>
  );
}

interface PagedTableProps<Row> extends RowsProps<Row> {
  url: string;
  empty: ReactNode;
  everyMs?: number;
}

/** One of the API's lists, kept current. Another `url` starts again from the first page. */
export function PagedTable<Row>(props: PagedTableProps<Row>) {
  return <CursorPages key={props.url} {...props} />;
}

function CursorPages<Row>({ url, empty, everyMs = LIST_EVERY_MS, ...table }: PagedTableProps<Row>) {
  const [cursors, setCursors] = useState<string[]>([]);
  const query = useRead<Page<Row>>(withQuery(url, { limit: String(PAGE_ROWS), cursor: cursors.at(-1) }), everyMs);
  const next = query.data?.nextCursor;
  // A later page that has run out says nothing about the list.
  if (query.data?.data.length === 0 && cursors.length > 0 && !query.isFetching) setCursors(cursors.slice(0, -1));
  return (
    <>
      <Loaded query={query}>
        {({ data }) => (data.length > 0 ? <Rows rows={data} {...table} /> : cursors.length === 0 && empty)}
      </Loaded>
      {(next || cursors.length > 0) && (
        <Group justify="end" gap="xs" p="sm">
          <Button
            variant="default"
            size="xs"
            disabled={cursors.length === 0}
            onClick={() => setCursors(cursors.slice(0, -1))}
          >
            {t('Previous')}
          </Button>
          <Button variant="default" size="xs" disabled={!next} onClick={() => setCursors([...cursors, next!])}>
            {t('Next')}
          </Button>
        </Group>
      )}
    </>
  );
}
