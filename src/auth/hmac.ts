import { hash } from 'node:crypto';

export type HmacAlgorithm = 'HS256' | 'HS384' | 'HS512';

/** Whether a JWT's last part signs the rest. */
export type SignatureCheck = (token: string) => boolean;

/** Gives a text's signature in base64url. */
export type Signer = (text: string) => string;

const BLOCK_BYTES = { HS256: 64, HS384: 128, HS512: 128 };
const [INNER_PAD, OUTER_PAD] = [0x36, 0x5c];

/** HMAC as RFC 2104 defines it, by two one-shot hashes: `createHmac` spends twice as long on setting up as on hashing. */
export function hmacSigner(secret: Buffer, algorithm: HmacAlgorithm): Signer {
  const bits = Number(algorithm.slice(2));
  const [digest, blockBytes] = [`sha${bits}`, BLOCK_BYTES[algorithm]];
  const key = secret.length > blockBytes ? hash(digest, secret, 'buffer') : secret;
  const padded = (pad: number, room: number): Buffer => {
    const bytes = Buffer.alloc(blockBytes + room, pad);
    key.forEach((byte, at) => (bytes[at] = byte ^ pad));
    return bytes;
  };
  const outer = padded(OUTER_PAD, bits / 8);
  let inner = padded(INNER_PAD, 0);

  return (text) => {
    // A character takes up to three bytes.
    if (inner.length < blockBytes + 3 * text.length) inner = padded(INNER_PAD, 3 * text.length);
    const length = blockBytes + inner.write(text, blockBytes);
    outer.write(hash(digest, inner.subarray(0, length), 'binary'), blockBytes, 'binary');
    return hash(digest, outer, 'base64url');
  };
}

export function hmacCheck(secret: Buffer, algorithm: HmacAlgorithm): SignatureCheck {
  const sign = hmacSigner(secret, algorithm);
  return (token) => {
    const signedLength = token.lastIndexOf('.');
    return endsInConstantTime(token, signedLength + 1, sign(token.slice(0, signedLength)));
  };
}

function endsInConstantTime(text: string, start: number, ending: string): boolean {
  let difference = (text.length - start) ^ ending.length;
  for (let at = 0; at < ending.length; at++) difference |= text.charCodeAt(start + at) ^ ending.charCodeAt(at);
  return difference === 0;
}
