import { foldCode } from './access-codes.js';

it.each([
  ['FANCLUB27', 'FANCLUB２７', 'ｆａｎｃｌｕｂ27', '\u200bFAN\u00adCLUB27\ufeff', '\u3000\u200e fanclub27\u00a0\n'],
  ['Großartig27', 'GROSSARTIG27', 'GROẞARTIG27'],
  ['İndirim', 'İNDİRİM', 'indirim', 'ındırım', 'INDIRIM', 'I\u0307NDIRIM'],
  ['οδός-27', 'ΟΔΌΣ-27', 'οδόσ-27'],
  ['Café-27', 'CAFE\u0301-27', 'cafe\u200d\u0301-27'],
  ['ファンクラブ', 'ﾌｧﾝｸﾗﾌﾞ'],
  ['팬클럽27', '팬클럽27'.normalize('NFD')],
  ['LOVE❤️27', 'love❤27'],
])('takes all spellings of %s for one code', (...spellings) => {
  expect(new Set(spellings.map(foldCode)).size).toBe(1);
});

it.each([
  ['café-27', 'cafe-27'],
  ['FAN CLUB', 'FANCLUB'],
  ['żona-27', 'zona-27'],
  ['クラブ', 'クラフ'],
])('tells %s from %s', (one, other) => {
  expect(foldCode(one)).not.toBe(foldCode(other));
});

it('gives each character the same form in either case, composed or not', () => {
  const characters = Array.from({ length: 0x1f000 }, (_, point) => String.fromCodePoint(point));
  const unequal = characters.filter((character) =>
    [character.toLowerCase(), character.toUpperCase(), character.normalize('NFD'), character.normalize('NFKC')].some(
      (form) => form !== character && foldCode(form) !== foldCode(character),
    ),
  );
  expect(unequal).toEqual([]);
});
