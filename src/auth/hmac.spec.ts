import { createHmac } from 'node:crypto';
import fc from 'fast-check';
import { hmacCheck } from './hmac.js';

describe.each(['HS256', 'HS384', 'HS512'] as const)('the check of %s', (algorithm) => {
  const sign = (secret: Buffer, text: string) =>
    `${text}.${createHmac(`sha${algorithm.slice(2)}`, secret)
      .update(text)
      .digest('base64url')}`;
  // Shorter and longer than a block, and texts that grow and shrink under one key.
  const secrets = fc.uint8Array({ minLength: 32, maxLength: 200, size: 'max' }).map((bytes) => Buffer.from(bytes));
  const texts = fc.array(fc.string({ unit: 'grapheme', maxLength: 300, size: 'max' }), { minLength: 1, maxLength: 5 });

  it("takes what Node's own HMAC has signed, and nothing that differs from it", () => {
    const property = fc.property(secrets, texts, fc.nat(), (secret, all, place) => {
      const isSigned = hmacCheck(secret, algorithm);
      for (const text of all) {
        const token = sign(secret, text);
        const at = place % token.length;
        const altered = token.slice(0, at) + (token[at] === 'a' ? 'b' : 'a') + token.slice(at + 1);
        const underOtherKey = sign(Buffer.concat([secret, Buffer.from('x')]), text);
        expect([altered, token.slice(0, -1), `${token}A`, `${text}.`, underOtherKey].filter(isSigned)).toEqual([]);
        expect(isSigned(token)).toBe(true);
      }
    });
    fc.assert(property, { seed: 7, numRuns: 60 });
  });
});
