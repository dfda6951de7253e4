import { destination, type Logger, pino } from 'pino';
import pretty from 'pino-pretty';
import { Unavailable } from './unavailable.js';

type Fields = Record<string, unknown>;

const FAULT_QUIET_MS = 5000;
const STDERR = 2;

/** JSON lines on stderr, or readable text on a terminal. */
export class Log {
  /** For a caller whose fields are costly to gather. */
  readonly showsDebug: boolean;
  private readonly logger: Logger;
  private readonly quietUntilMs = new Map<string, number>();

  constructor(level: string) {
    const stream = process.stderr.isTTY
      ? pretty({ destination: STDERR, sync: true, ignore: 'pid,hostname', singleLine: true })
      : destination({ dest: STDERR, sync: true });
    this.logger = pino({ level, formatters: { level: (label) => ({ level: label }) } }, stream);
    this.showsDebug = this.logger.isLevelEnabled('debug');
  }

  debug(message: string, fields: Fields = {}): void {
    this.logger.debug(fields, message);
  }

  info(message: string, fields: Fields = {}): void {
    this.logger.info(fields, message);
  }

  warn(message: string, fields: Fields = {}): void {
    this.logger.warn(fields, message);
  }

  error(message: string, fields: Fields = {}): void {
    this.logger.error(fields, message);
  }

  /**
   * Reports that `what` failed, at most once in five seconds, so an outage cannot flood the log. `what` is a fixed text.
   * A request's fault that is left out goes to `debug`, so that its id can still be followed.
   * Only the error's message and stack are written: its other fields can hold a query's values or a password.
   */
  fault(what: string, error: unknown, fields: Fields = {}): void {
    const nowMs = performance.now();
    const { message, stack } = error as Error;
    if (nowMs < (this.quietUntilMs.get(what) ?? 0)) {
      if (fields.requestId !== undefined) this.debug(`${what} failed`, { ...fields, cause: message });
      return;
    }
    this.quietUntilMs.set(what, nowMs + FAULT_QUIET_MS);
    if (error instanceof Unavailable) this.warn(`${what} failed`, { ...fields, cause: message });
    else this.error(`${what} failed`, { ...fields, cause: message, stack });
  }
}
