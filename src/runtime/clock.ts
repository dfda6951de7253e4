/** Rules that depend on the time take one of these, or a time that was read from it. */
export interface Clock {
  /** Milliseconds since 1970. */
  nowMs(): number;
}
