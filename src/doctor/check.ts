/** `danger` can lose orders, or leaves the service unable to run. `warning` can slow or stop a sale, or was not checked. */
export type Severity = 'ok' | 'warning' | 'danger';

export interface Check {
  /** Stable, for scripts. */
  code: string;
  /** The server or machine that was looked at. */
  subject: string;
  severity: Severity;
  detail: string;
  /** Null when all is well. */
  remedy: string | null;
}

export type Finding = Omit<Check, 'subject'>;

export function ok(code: string, detail: string): Finding {
  return { code, severity: 'ok', detail, remedy: null };
}

export function warning(code: string, detail: string, remedy: string): Finding {
  return { code, severity: 'warning', detail, remedy };
}

export function danger(code: string, detail: string, remedy: string): Finding {
  return { code, severity: 'danger', detail, remedy };
}

export function about(subject: string, findings: Finding[]): Check[] {
  return findings.map((finding) => ({ subject, ...finding }));
}
