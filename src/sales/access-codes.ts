const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cf}\p{Cc}]/gu;
// Turkish pairs i with İ and ı with I, so all four are one letter here.
const DOT_OF_AN_I = /(?<=I\p{M}*)\u0307/gu;

/** A code without what nobody sees of it. */
export function visiblePartOf(code: string): string {
  return code.replace(INVISIBLE, '').trim();
}

/**
 * Equal for codes that differ only in case, width, composition, invisible characters and the spaces around them.
 * Lower case comes first, since ẞ reaches SS only by way of ß.
 */
export function foldCode(code: string): string {
  return visiblePartOf(code).normalize('NFKD').toLowerCase().toUpperCase().replace(DOT_OF_AN_I, '').trim();
}
