import { setImmediate as yieldToEvents } from 'node:timers/promises';
import { SaxesParser } from 'saxes';
import { DAMAGED } from './zip-reader.js';

const BYTES_PER_TURN = 32 * 1024;
const MAX_DEPTH = 64;
const MAX_ATTRIBUTES = 200;

export type Attributes = Record<string, string | undefined>;

/** Names of elements and attributes come without their namespace's prefix. */
export interface Visitor {
  open?(name: string, attributes: Attributes, parent?: string): void;
  /** `text` is what stands directly before the closing tag. */
  close?(name: string, text: string, ancestors: string[]): void;
}

/** Reads a part of a workbook a little at a time. The parser expands no entity of the file's own. */
export async function walkXml(bytes: Buffer | undefined, visitor: Visitor): Promise<void> {
  if (!bytes) return;
  const parser = new SaxesParser();
  const ancestors: string[] = [];
  let attributes: Attributes = {};
  let attributeCount = 0;
  let text = '';
  parser.on('error', () => {
    throw DAMAGED;
  });
  parser.on('attribute', ({ name, value }) => {
    if (++attributeCount > MAX_ATTRIBUTES) throw DAMAGED;
    attributes[localName(name)] = value;
  });
  parser.on('opentag', ({ name }) => {
    visitor.open?.(localName(name), attributes, ancestors.at(-1));
    if (ancestors.push(localName(name)) > MAX_DEPTH) throw DAMAGED;
    [attributes, attributeCount, text] = [{}, 0, ''];
  });
  for (const event of ['text', 'cdata'] as const) parser.on(event, (more: string) => (text += more));
  parser.on('closetag', () => {
    const name = ancestors.pop()!;
    visitor.close?.(name, text, ancestors);
    text = '';
  });

  const decoder = new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8');
  for (let at = 0; at < bytes.length; at += BYTES_PER_TURN) {
    parser.write(decoder.decode(bytes.subarray(at, at + BYTES_PER_TURN), { stream: true }));
    await yieldToEvents();
  }
  parser.close();
}

function localName(name: string): string {
  return name.slice(name.indexOf(':') + 1);
}
