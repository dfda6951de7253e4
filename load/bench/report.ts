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
}

export interface Series {
  name: string;
  median: Sample;
  samples: Sample[];
}

export interface SavedReport {
  series: Series[];
  figures: Figure[];
  faults: string[];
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
  private readonly faults: string[] = [];
  private readonly notes: string[] = [];

  /** Gives the median of each figure. */
  addSeries(name: string, samples: Sample[]): Sample {
    const middle = { ...samples[0] } as Sample;
    for (const figure of FIGURES) middle[figure] = median(samples.map((sample) => sample[figure]));
    this.series.push({ name, median: middle, samples });
    return middle;
  }

  figure(measure: string, seen: number, unit = ''): void {
    this.figures.push({ measure, seen, unit });
  }

  /** A count of things that went wrong. Speed never fails a run, since it depends on the machine. */
  mustBeZero(measure: string, count: number): void {
    this.figure(measure, count);
    if (count !== 0) this.fault(measure, `${count}, where there must be none`);
  }

  fault(measure: string, cause: string): void {
    this.faults.push(`${measure.trim()}: ${cause}`);
  }

  note(line: string): void {
    this.notes.push(line);
  }

  get hasFaults(): boolean {
    return this.faults.length > 0;
  }

  toJSON(): SavedReport {
    return { series: this.series, figures: this.figures, faults: this.faults, notes: this.notes };
  }

  format(): string {
    const series = this.series.map(({ name, median: sample }) => [
      name,
      ...FIGURES.map((figure) => formatNumber(sample[figure], COLUMNS[figure][1])),
    ]);
    const figures = this.figures.map(({ measure, seen, unit }) => [measure, `${brief(seen)} ${unit}`.trim()]);
    return [
      series.length > 0 && formatTable([['Medians', ...FIGURES.map((figure) => COLUMNS[figure][0])], ...series]),
      formatTable([['Measure', 'seen'], ...figures]),
      this.notes.join('\n'),
      this.faults.map((fault) => `FAILED ${fault}`).join('\n'),
    ]
      .filter(Boolean)
      .join('\n\n');
  }
}

export function brief(value: number): string {
  return formatNumber(value, Number.isInteger(value) || value >= 100 ? 0 : 2);
}
