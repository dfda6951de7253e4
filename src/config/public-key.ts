import { createPublicKey, type KeyObject } from 'node:crypto';

const PEM = /-----BEGIN [^]+?-----END [^-]+-----/g;
// Tools write notes between PEMs, but this is what is left of a key.
const STRAY_KEY = /-----|[A-Za-z\d+/]{56}/;

/**
 * Reads PEMs that follow one another, or one key in bare base64. Throws rather than drop a key.
 * A variable on one line often carries its line breaks as `\n`.
 */
export function publicKeysOf(text: string): KeyObject[] {
  const lines = text.replaceAll('\\r', '').replaceAll('\\n', '\n');
  const pems = lines.match(PEM);
  if (!pems) return [bareKeyOf(lines)];
  if (STRAY_KEY.test(lines.replace(PEM, '\n'))) throw new Error('a key is not a whole PEM');
  return pems.map((pem) => createPublicKey(pem));
}

function bareKeyOf(base64: string): KeyObject {
  const key = createPublicKey({ key: Buffer.from(base64, 'base64'), format: 'der', type: 'spki' });
  // OpenSSL ignores what follows the first key.
  const ownLength = key.export({ format: 'der', type: 'spki' }).toString('base64').length;
  if (base64.replace(/\s/g, '').length > 1.5 * ownLength) throw new Error('several keys must each be a PEM');
  return key;
}
