/** What a number field holds: the text as it was typed, or the number that it began with. */
export type Count = number | string;

/** NaN unless the text is plainly a number. Full-width digits and commas between thousands are understood. */
export function numberOf(typed: Count): number {
  const text = String(typed).normalize('NFKC').trim();
  // Three decimals could be a thousands point.
  return /^(\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d\d?)?$/.test(text) ? Number(text.replaceAll(',', '')) : NaN;
}

export function countOrNull(typed: Count): number | null {
  return String(typed).trim() === '' ? null : numberOf(typed);
}
