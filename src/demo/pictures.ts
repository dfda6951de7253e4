const DRAWINGS = {
  phone: 'M16 5h8a2 2 0 0 1 2 2v16a2 2 0 0 1-2 2h-8a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zm2.5 2.5h3m-3.5 15h4',
  earbuds: 'M11 17v-2a9 9 0 0 1 18 0v2M11 17h4v7h-2a2 2 0 0 1-2-2zm18 0h-4v7h2a2 2 0 0 0 2-2z',
  watch: 'M26 15a6 6 0 1 1-12 0 6 6 0 0 1 12 0M17 9.5l.5-4.5h5l.5 4.5m-6 11l.5 4.5h5l.5-4.5M20 12v3l2 1',
  ticket: 'M9 9h22v4a2 2 0 0 0 0 4v4H9v-4a2 2 0 0 0 0-4zm16 2v1.5m0 1.75v1.5m0 1.75V19M14 13h7m-7 4h4',
  shoe: 'M7 10l1.5-.5c1 2.5 5 2.5 6-1.5l2 .5c2 3.5 6 6 11 7 3.5.7 5.5 2 5.5 4.5v2H7zM7 19.5c9 0 18 1 26 .2M18.5 11l-2 1.8m4.3.2l-2 1.8m4.6-.6l-1.8 1.8',
  shirt: 'M16.5 6a3.5 3 0 0 0 7 0l7 3-2 5-3-1v11h-11V13l-3 1-2-5z',
};

/** An address that holds its own image, short enough for an item's metadata. */
export function picture(name: keyof typeof DRAWINGS): string {
  const style = "fill='none' stroke='%234263eb' stroke-width='.9' stroke-linecap='round' stroke-linejoin='round'";
  return `data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 40 30'><path ${style} d='${DRAWINGS[name]}'/></svg>`;
}
