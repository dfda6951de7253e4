import { createPublicKey, type KeyObject } from 'node:crypto';

/** Reads PEM or bare base64. A variable on one line often carries its line breaks as `\n`. */
export function publicKeyOf(text: string): KeyObject {
  return text.includes('-----BEGIN')
    ? createPublicKey(text.replaceAll('\\n', '\n'))
    : createPublicKey({ key: Buffer.from(text, 'base64'), format: 'der', type: 'spki' });
}
