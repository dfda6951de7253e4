export type Claims = Record<string, unknown>;

// Node's decoder would skip any other character.
const THREE_PARTS = /^[\w-]+\.[\w-]+\.[^.]*$/;

let lastHeaderText = '';
let lastHeader: Claims | undefined;

/** Undefined unless the token has the form of a JWT. One login's tokens share their header, so the last is kept. */
export function headerOf(token: string): Claims | undefined {
  if (!THREE_PARTS.test(token)) return undefined;
  const text = token.slice(0, token.indexOf('.'));
  if (text !== lastHeaderText) [lastHeaderText, lastHeader] = [text, objectIn(text)];
  return lastHeader;
}

/** What the token says, which is to be believed only once its signature is checked. */
export function claimsOf(token: string): Claims | undefined {
  const start = token.indexOf('.') + 1;
  return objectIn(token.slice(start, token.indexOf('.', start)));
}

function objectIn(base64: string): Claims | undefined {
  try {
    const value: unknown = JSON.parse(Buffer.from(base64, 'base64url').toString());
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Claims) : undefined;
  } catch {
    return undefined;
  }
}
