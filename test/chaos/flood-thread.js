// Runs in a thread of its own, so that the clients whose replies are checked keep their timing.
import { connect } from 'node:net';
import { parentPort, workerData } from 'node:worker_threads';

const statuses = {};

for (const { port, request } of workerData) {
  const socket = connect(port, '127.0.0.1').on('error', () => (statuses.broken = (statuses.broken ?? 0) + 1));
  socket.write(request);
  socket.on('data', (bytes) => {
    const status = /^HTTP\/1\.1 (\d+)/.exec(bytes.toString('latin1', 0, 12))?.[1];
    if (!status) return;
    statuses[status] = (statuses[status] ?? 0) + 1;
    socket.write(request);
  });
}

parentPort.on('message', () => parentPort.postMessage(statuses)).postMessage('begun');
