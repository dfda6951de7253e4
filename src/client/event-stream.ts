import type { Refusal } from './results.js';
import { backOffMs, type CallOptions, Deadline, isPassing, pause, refusalOf, type Transport } from './transport.js';

// The service sends a comment well within this time, so a longer silence is a dead connection.
const MAX_SILENCE_MS = 60_000;

export interface StreamOptions extends CallOptions {
  /** The id of the last message seen. Without it, only new messages come. */
  lastEventId?: string;
  /** Called each time that the stream has connected. */
  onOpen?: () => void;
}

/** Server-sent events over `fetch`, since `EventSource` cannot send a token. It reconnects from the last id. */
export async function readStream(
  transport: Transport,
  path: string,
  onData: (data: string) => unknown,
  { signal, lastEventId, onOpen }: StreamOptions,
): Promise<Refusal | undefined> {
  for (let failures = 0; !signal?.aborted; failures++) {
    const headers = { accept: 'text/event-stream', ...(lastEventId && { 'last-event-id': lastEventId }) };
    const send = await transport.prepare('GET', path, { headers });
    if (signal?.aborted) break;
    const silence = new Deadline(MAX_SILENCE_MS, signal);
    let refusal: Refusal | undefined;
    try {
      const response = await send(silence.signal).catch(() => undefined);
      if (response?.ok && response.body) {
        failures = 0;
        onOpen?.();
        for await (const { id, data } of eventsOf(response.body, silence)) {
          if (signal?.aborted) break;
          if (data) await onData(data);
          lastEventId = id ?? lastEventId;
        }
      } else if (response) {
        refusal = await refusalOf(response).catch(() => undefined);
        if (refusal && !isPassing(refusal)) return refusal;
      }
    } finally {
      silence.clear();
    }
    await pause(backOffMs(failures, refusal), signal);
  }
  return undefined;
}

/** Ends when the connection does, however that happens. */
async function* eventsOf(
  body: ReadableStream<Uint8Array>,
  silence: Deadline,
): AsyncGenerator<{ id?: string; data: string }> {
  const reader = body.getReader();
  const decoder = new TextDecoder();
  let unfinished = '';
  try {
    for (;;) {
      const chunk = await reader.read().catch(() => undefined);
      if (!chunk?.value) return;
      silence.restart();
      const blocks = (unfinished + decoder.decode(chunk.value, { stream: true })).split(/\r?\n\r?\n/);
      unfinished = blocks.pop()!;
      for (const lines of blocks.map((block) => block.split(/\r?\n/))) {
        yield { id: valuesOf(lines, 'id:').at(-1), data: valuesOf(lines, 'data:').join('\n') };
      }
    }
  } finally {
    await reader.cancel().catch(() => undefined);
  }
}

function valuesOf(lines: string[], field: string): string[] {
  return lines.filter((line) => line.startsWith(field)).map((line) => line.slice(field.length).replace(/^ /, ''));
}
