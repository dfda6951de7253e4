import { createHmac, randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { tokenKey } from './token-keys.js';
import { verifyWithAny } from './token-verifier.js';

const BASE64 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_'.split('');

const encoded = (value: unknown) => Buffer.from(JSON.stringify(value)).toString('base64url');

describe.each(['HS256', 'HS384', 'HS512'] as const)('a token under %s', (alg) => {
  const sign = (secret: Buffer, claims: unknown, header = {}) => {
    const text = `${encoded({ alg, ...header })}.${encoded(claims)}`;
    return `${text}.${createHmac(`sha${alg.slice(2)}`, secret)
      .update(text)
      .digest('base64url')}`;
  };
  const secret = randomBytes(32);
  const key = tokenKey(secret, alg);

  it("is taken as Node's own HMAC has signed it, and nothing that differs from it is", () => {
    const secrets = fc.uint8Array({ minLength: 32, maxLength: 200, size: 'max' }).map((bytes) => Buffer.from(bytes));
    const property = fc.property(secrets, fc.string({ unit: 'grapheme' }), fc.nat(), (each, sub, place) => {
      const keys = [tokenKey(each, alg)];
      const token = sign(each, { sub });
      expect(verifyWithAny(keys, token)).toEqual({ sub });

      const at = place % token.length;
      const altered = token.slice(0, at) + (token[at] === 'a' ? 'b' : 'a') + token.slice(at + 1);
      expect(typeof verifyWithAny(keys, altered)).toBe('string');
      const unsigned = token.slice(0, token.lastIndexOf('.') + 1);
      const underOtherKey = sign(Buffer.concat([each, Buffer.from('x')]), { sub });
      for (const other of [token.slice(0, -1), `${token}A`, `${token}=`, unsigned, underOtherKey]) {
        expect(verifyWithAny(keys, other)).toBe('signature');
      }
    });
    fc.assert(property, { seed: 7, numRuns: 60 });
  });

  it('has one spelling', () => {
    const token = sign(secret, {});
    const spellings = BASE64.map((last) => token.slice(0, -1) + last);
    expect(spellings.filter((each) => verifyWithAny([key], each) !== 'signature')).toEqual([token]);
  });

  it('is malformed if it needs an extension, or holds no object', () => {
    const tokens = [
      sign(secret, {}, { crit: ['b64'], b64: true }),
      sign(secret, []),
      sign(secret, null),
      'a.b',
      'a.b.c.d',
    ];
    expect(tokens.map((token) => verifyWithAny([key], token))).toEqual(tokens.map(() => 'malformed'));
  });

  it('is checked once, and is good only while its key is', () => {
    const token = sign(secret, { sub: 'alice' });
    const newKey = tokenKey(randomBytes(32), alg);
    expect(verifyWithAny([newKey, key], token)).toEqual({ sub: 'alice' });

    const fetchedAgain = { ...tokenKey(secret, alg), verify: jest.fn() };
    expect(verifyWithAny([newKey, fetchedAgain], token)).toEqual({ sub: 'alice' });
    expect(fetchedAgain.verify).not.toHaveBeenCalled();
    expect(verifyWithAny([newKey], token)).toBe('signature');
    expect(verifyWithAny([tokenKey(secret, alg === 'HS256' ? 'HS512' : 'HS256')], token)).toBe('algorithm');
  });
});
