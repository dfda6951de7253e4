import type { Socket } from 'node:net';
import { TcpProxy } from './tcp-proxy.js';

const LAST_WORD = 'ECHO the-proxy-moves-on\r\n';
const ITS_ECHO = '$18\r\nthe-proxy-moves-on\r\n';
const LOGGED_IN = '+OK\r\n';

/** When `target` changes, open connections move there between two commands, and their clients notice nothing. */
export class RedisProxy extends TcpProxy {
  /** Gives the error for a command that the proxy will not pass on. */
  refusalOf: (command: string) => string | undefined = () => undefined;

  protected override serve(client: Socket): void {
    let server: Socket;
    let serverPort: number;
    let login = '';
    let unsent = '';
    let isMoving = false;

    const attach = () => {
      let toSkip = login === '' ? 0 : LOGGED_IN.length;
      const dropClient = () => client.destroySoon();
      [serverPort, isMoving] = [this.target, false];
      server = this.dial().setEncoding('latin1').on('close', dropClient);
      server.write(login, 'latin1');
      server.on('data', (text: string) => {
        const isLast = isMoving && text.endsWith(ITS_ECHO);
        client.write(text.slice(toSkip, isLast ? -ITS_ECHO.length : undefined), 'latin1');
        toSkip = Math.max(0, toSkip - text.length);
        if (!isLast) return;
        server.off('close', dropClient).destroy();
        attach();
        forward();
      });
    };

    const forward = () => {
      // The echo comes after the replies that the old server still owes.
      if (!isMoving && serverPort !== this.target) server.write(LAST_WORD);
      isMoving ||= serverPort !== this.target;
      if (isMoving) return;
      for (let length; (length = firstCommandLength(unsent)); unsent = unsent.slice(length)) {
        const command = unsent.slice(0, length);
        const refusal = this.refusalOf(command);
        login ||= command;
        // The server says it, so that it keeps its place among the replies.
        server.write(refusal ? `EVAL "return redis.error_reply(ARGV[1])" 0 "${refusal}"\r\n` : command, 'latin1');
      }
    };

    attach();
    client.setEncoding('latin1').on('close', () => server.destroy());
    client.on('data', (text: string) => {
      unsent += text;
      forward();
    });
  }
}

/** Zero until the whole command has come. A command is `*count`, and then `$length` and the bytes of each word. */
function firstCommandLength(text: string): number {
  const head = /[*$](\d+)\r\n/y;
  const count = head.exec(text)?.[1];
  if (count === undefined) return 0;
  for (let word = 0; word < Number(count); word++) {
    const length = head.exec(text)?.[1];
    if (length === undefined) return 0;
    head.lastIndex += Number(length) + 2;
  }
  return head.lastIndex <= text.length ? head.lastIndex : 0;
}
