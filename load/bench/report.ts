import { formatNumber, formatTable, median } from '../support/figures.js';

/** One run of the load generator. The figures that a run does not have are NaN, and null in JSON. */
export interface Sample {
  perSecond: number;
  p50Ms: number;
  p99Ms: number;
  /** Orders divided by the time until MySQL held them all. */
  storedPerSecond: number;
  /** From the last reply until then. */
  backlogSeconds: number;
  /** CPU for each request, that of storing it included. */
  serverCpuUs: number;
  redisCpuUs: number;
  mysqlCpuUs: number;
  generatorCpuUs: number;
}

export interface Figure {
  measure: string;
  seen: number;
  unit: string;
  /** Missing, with the next two, from a figure that has no target. */
  target?: number;
  comparison?: '≥' | '≤';
  passes?: boolean;
}

export interface Series {
  name: string;
  median: Sample;
  samples: Sample[];
}

export interface SavedReport {
  series: Series[];
  targets: Figure[];
  figures: Figure[];
  notes: string[];
}

const COLUMNS: Record<keyof Sample, [heading: string, decimals: number]> = {
  perSecond: ['a second', 0],
  p50Ms: ['p50 ms', 1],
  p99Ms: ['p99 ms', 1],
  storedPerSecond: ['stored/s', 0],
  backlogSeconds: ['backlog s', 2],
  serverCpuUs: ['server µs', 1],
  redisCpuUs: ['Redis µs', 1],
  mysqlCpuUs: ['MySQL µs', 1],
  generatorCpuUs: ['generator µs', 1],
};
const FIGURES = Object.keys(COLUMNS) as (keyof Sample)[];

export class Report {
  private readonly series: Series[] = [];
  private readonly figures: Figure[] = [];
  private readonly notes: string[] = [];

  /** Gives the median of each figure. */
  addSeries(name: string, samples: Sample[]): Sample {
    const middle = { ...samples[0] } as Sample;
    for (const figure of FIGURES) middle[figure] = median(samples.map((sample) => sample[figure]));
    this.series.push({ name, median: middle, samples });
    return middle;
  }

  atLeast(measure: string, seen: number, target: number, unit = ''): void {
    this.figures.push({ measure, seen, comparison: '≥', target, unit, passes: seen >= target });
  }

  atMost(measure: string, seen: number, target: number, unit = ''): void {
    this.figures.push({ measure, seen, comparison: '≤', target, unit, passes: seen <= target });
  }

  figure(measure: string, seen: number, unit = ''): void {
    this.figures.push({ measure, seen, unit });
  }

  fault(measure: string, cause: string): void {
    this.atMost(`${measure}: faults of the run`, 1, 0);
    this.note(`${measure} failed: ${cause}`);
  }

  note(line: string): void {
    this.notes.push(line);
  }

  get misses(): number {
    return this.figures.filter(({ passes }) => passes === false).length;
  }

  toJSON(): SavedReport {
    const targets = this.figures.filter(({ target }) => target !== undefined);
    return { series: this.series, targets, figures: this.figures, notes: this.notes };
  }

  format(): string {
    const series = this.series.map(({ name, median: sample }) => [
      name,
      ...FIGURES.map((figure) => formatNumber(sample[figure], COLUMNS[figure][1])),
    ]);
    const figures = this.figures.map(({ measure, seen, comparison, target, unit, passes }) => [
      measure,
      `${brief(seen)} ${unit}`.trim(),
      ...(target === undefined ? [] : [`${comparison} ${target.toLocaleString('en-US')}`, passes ? 'pass' : 'MISS']),
    ]);
    return [
      series.length > 0 && formatTable([['Medians', ...FIGURES.map((figure) => COLUMNS[figure][0])], ...series]),
      formatTable([['Measure', 'seen', 'target', 'result'], ...figures]),
      this.notes.join('\n'),
    ]
      .filter(Boolean)
      .join('\n\n');
  }
}

export function brief(value: number): string {
  return formatNumber(value, Number.isInteger(value) || value >= 100 ? 0 : 2);
}
