/** For the inside of a quoted SQL literal. Unlike the driver it leaves tabs and newlines alone, which MySQL allows. */
export function escapeText(text: string): string {
  return text.replace(/['\\]/g, '\\$&');
}

export function quoted(text: string): string {
  return `'${escapeText(text)}'`;
}
