import { formatNumber, formatTable, median } from '../../load/support/figures.js';
import type { FindingKind } from './checks/common.js';
import type { Outcome } from './round.js';
import { ACK_SETTINGS } from './stage.js';

const HEADING = ['fault', 'ORDER_ACK', 'runs', 'acknowledged', 'lost', 'payments lost', 'doubled', 'oversold'];
const COUNTED: FindingKind[] = ['lost', 'lost_payment', 'doubled', 'oversold'];

type Score = Pick<Outcome, 'ack' | 'acknowledged' | 'findings' | 'violations' | 'recoveryMs'> & { fault: string };

/** Sums the outcomes of all seeds, in one row for each fault and setting. */
export class Scoreboard {
  private readonly scores: Score[] = [];

  add(fault: string, { ack, acknowledged, findings, violations, recoveryMs }: Outcome): void {
    this.scores.push({ fault, ack, acknowledged, findings, violations, recoveryMs });
  }

  format(faults: string[]): string {
    const rows = faults.flatMap((fault) =>
      ACK_SETTINGS.map((ack) => {
        const scores = this.scores.filter((score) => score.fault === fault && score.ack === ack);
        const findings = scores.flatMap((score) => score.findings);
        const seconds = scores.map(({ recoveryMs }) => recoveryMs / 1000);
        const counts = [
          scores.length,
          scores.reduce((sum, { acknowledged }) => sum + acknowledged, 0),
          ...COUNTED.map((counted) => findings.filter(({ kind }) => kind === counted).length),
        ];
        const times = [median(seconds), seconds.length > 0 ? Math.max(...seconds) : NaN];
        const isSound = scores.every(({ violations }) => violations.length === 0);
        return [
          fault,
          ack,
          ...counts.map((count) => formatNumber(count)),
          ...times.map((time) => formatNumber(time, 1)),
          scores.length === 0 ? 'not run' : isSound ? 'ok' : 'FAILED',
        ];
      }),
    );
    return formatTable([[...HEADING, 'recovery s', 'worst s', 'check'], ...rows]);
  }
}
