import { formatNumber, percentile } from './figures.js';
import type { Reply } from './k6.js';
import type { Variables } from './processes.js';
import type { Target } from './target.js';

/** The default export of each file in load/scenarios. */
export interface Scenario {
  summary: string;
  /** Settings for the instances that the runner starts. */
  settings?: Variables;
  run: (target: Target) => Promise<Row[]>;
}

/** A line of the table. One with `check` can fail the run. */
export interface Row {
  label: string;
  seen: string;
  check?: { wanted: string; holds: boolean };
}

export function exactly(label: string, seen: number, wanted: number): Row {
  return { label, seen: formatNumber(seen), check: { wanted: formatNumber(wanted), holds: seen === wanted } };
}

export function atLeast(label: string, seen: number, least: number): Row {
  return { label, seen: formatNumber(seen), check: { wanted: `≥ ${formatNumber(least)}`, holds: seen >= least } };
}

export function repliesOf(replies: Reply[], step: string, status: number, outcome: string): Reply[] {
  return replies.filter((reply) => reply.step === step && reply.status === status && reply.outcome === outcome);
}

/** Fails on any reply beyond the expected ones, and names each kind. */
export function strayReplyRows(replies: Reply[], expected: Reply[]): Row[] {
  const known = new Set(expected);
  const strays = replies.filter((reply) => !known.has(reply));
  const kinds = strays.map(({ step, status, outcome }) => `  ${step}: ${status || ''} ${outcome.split(': ').at(-1)}`);
  const unanswered = strays.filter(({ status }) => status === 0).length;
  return [
    exactly('Other replies', strays.length - unanswered, 0),
    exactly('Connection errors', unanswered, 0),
    ...[...new Set(kinds)].map((label) => ({
      label,
      seen: formatNumber(kinds.filter((kind) => kind === label).length),
    })),
  ];
}

export function latencyRow(label: string, replies: Reply[]): Row {
  const times = replies.map(({ ms }) => ms);
  const seen = [50, 99, 100].map((percent) => formatNumber(percentile(times, percent))).join(' / ');
  return { label: `${label}, ms (p50 / p99 / max)`, seen };
}

/** Call the result for rows on what Redis and MySQL have done since. */
export async function meterWork({ stores }: Target): Promise<() => Promise<Row[]>> {
  if (!stores) return async () => [];
  const read = await stores.meterWork();
  return async () => {
    const work = await read();
    return [
      { label: 'Redis script calls', seen: formatNumber(work.redisScripts) },
      { label: 'Redis commands, those inside scripts included', seen: formatNumber(work.redisCommands) },
      { label: 'MySQL transactions', seen: formatNumber(work.mysqlTransactions) },
      { label: 'MySQL statements', seen: formatNumber(work.mysqlStatements) },
    ];
  };
}
