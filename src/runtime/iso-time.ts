let cachedSecond = NaN;
let cachedPrefix = '';
let olderSecond = NaN;
let olderPrefix = '';

/** As `Date.toISOString`, but it keeps the last two seconds: each order's reply holds the present and its deadline. */
export function isoTime(timeMs: number): string {
  const second = Math.floor(timeMs / 1000);
  if (second !== cachedSecond) {
    const prefix = second === olderSecond ? olderPrefix : new Date(second * 1000).toISOString().slice(0, -4);
    olderSecond = cachedSecond;
    olderPrefix = cachedPrefix;
    cachedSecond = second;
    cachedPrefix = prefix;
  }
  const ms = timeMs - second * 1000;
  return `${cachedPrefix}${ms < 10 ? '00' : ms < 100 ? '0' : ''}${ms}Z`;
}
