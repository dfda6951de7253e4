import type { IncomingMessage } from 'node:http';
import { Socket } from 'node:net';

/**
 * For a request that is answered before all its body has come. Closing while the client still sends would reset the
 * connection, and lose the reply. So the rest is read and dropped first, within the time that any request has.
 */
export function lingerBeforeClosing(request: IncomingMessage): void {
  const { socket } = request;
  const close = (): void => Socket.prototype.destroySoon.call(socket);
  // Node calls this after a connection's last reply.
  socket.destroySoon = () => {
    if (request.complete) return close();
    socket.end();
    request.once('end', close).resume();
  };
}
