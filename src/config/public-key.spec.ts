import { generateKeyPairSync, type KeyObject } from 'node:crypto';
import { publicKeysOf } from './public-key.js';

const pemOf = (key: KeyObject) => key.export({ type: 'spki', format: 'pem' }).toString();
const bare = (pem: string) => pem.replace(/-.*-|\n/g, '');
const first = pemOf(generateKeyPairSync('ec', { namedCurve: 'P-256' }).publicKey);
const second = pemOf(generateKeyPairSync('ed25519').publicKey);

it.each([
  ['on lines of their own', first + second],
  ['with no break between them', first.trim() + second],
  ['with CRLF', (first + second).replaceAll('\n', '\r\n')],
  ['on one line', (first + second).replaceAll('\n', '\\n')],
  ['with notes', `subject=CN = old\n${first}\n# new\n${second}`],
])('reads two PEMs %s', (_form, text) => {
  expect(publicKeysOf(text).map(pemOf)).toEqual([first, second]);
});

it('reads bare base64', () => {
  expect(publicKeysOf(bare(first)).map(pemOf)).toEqual([first]);
});

it.each([
  ['a PEM that was cut short', first + second.slice(0, 50)],
  ['a PEM that lost its start', first + second.slice(40)],
  ['a bare key after a PEM', first + bare(second)],
  ['two bare keys', `${bare(first)}\n${bare(first)}`],
])('drops no key without a word: %s', (_form, text) => {
  expect(() => publicKeysOf(text)).toThrow('PEM');
});
