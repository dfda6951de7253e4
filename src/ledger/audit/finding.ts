export const SCAN_TIMEOUT_MS = 120_000;

export interface Finding {
  code: string;
  detail: string;
}
