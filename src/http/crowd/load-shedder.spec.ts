import { once } from 'node:events';
import type { Socket } from 'node:net';
import { PassThrough } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { LoadShedder } from './load-shedder.js';

function crowd({ reachesRedis = true } = {}) {
  const shedder = new LoadShedder();
  const served: number[] = [];
  const shed: number[] = [];
  let count = 0;
  const send = (howMany: number, arrivedMs = performance.now()) => {
    for (let n = 0; n < howMany; n++) {
      const id = count++;
      const serve = () => {
        served.push(id);
        if (reachesRedis) shedder.noteOrder();
      };
      shedder.enter({ arrivedMs, serve, fail: () => void shed.push(id) });
    }
  };
  const drained = async () => {
    while (served.length + shed.length < count) await nextTurn();
  };
  return { shedder, send, served, shed, drained };
}

describe('the load shedder', () => {
  it('serves a burst whole and in order, a part in each turn', async () => {
    const { send, served, shed, drained } = crowd();
    send(9000);
    await nextTurn();
    expect(served).toHaveLength(64);
    await nextTurn();
    expect(served).toHaveLength(128);
    await drained();
    expect(served).toEqual(Array.from({ length: 9000 }, (_, id) => id));
    expect(shed).toEqual([]);
  });

  it('says that its queue is long only while more than a thousand wait', async () => {
    const { shedder, send, drained } = crowd();
    send(1000);
    await nextTurn();
    expect(shedder.isQueueLong).toBe(false);
    send(3000);
    await nextTurn();
    expect(shedder.isQueueLong).toBe(true);
    await drained();
    expect(shedder.isQueueLong).toBe(false);
  });

  it('sheds at once what the queue has no room for', async () => {
    const { send, shed, drained } = crowd();
    send(20_000 + 5);
    expect(shed).toHaveLength(5);
    await drained();
  });

  it('sheds those who have waited too long', async () => {
    const { send, served, shed, drained } = crowd();
    send(100, performance.now() - 6000);
    await drained();
    expect([served.length, shed.length]).toEqual([0, 100]);
  });

  it('holds a connection back while many purchases wait for the stores', async () => {
    const { shedder, send, drained } = crowd();
    const socket = new PassThrough().resume();
    shedder.noteUnanswered(5000);
    shedder.holdBack(socket as unknown as Socket);
    send(1);
    await drained();
    expect(socket.isPaused()).toBe(true);

    shedder.noteUnanswered(100);
    await nextTurn();

    expect(socket.isPaused()).toBe(false);
  });

  it('reads no more of a connection that is held back, until the queue is short', async () => {
    const { shedder, send, drained } = crowd();
    const socket = new PassThrough().resume();
    shedder.holdBack(socket as unknown as Socket);
    expect(socket.isPaused()).toBe(false);
    send(600);
    shedder.holdBack(socket as unknown as Socket);
    socket.resume();
    await nextTurn();
    expect(socket.isPaused()).toBe(true);
    await drained();
    expect(socket.isPaused()).toBe(false);
  });

  it('forgets a connection that closes while it is held back', async () => {
    const { shedder } = crowd();
    const [closed, open] = [new PassThrough().resume(), new PassThrough().resume()];
    shedder.noteUnanswered(5000);
    for (const socket of [closed, open]) shedder.holdBack(socket as unknown as Socket);
    await once(closed.destroy(), 'close');

    shedder.noteUnanswered(0);
    await nextTurn();

    expect(open.isPaused()).toBe(false);
  });

  it.each([
    ['one newcomer for every eight orders', true, 8],
    ['nobody whose refusal is as cheap as a 503', false, 0],
  ])('sheds %s once a long queue has stood', async (_what, reachesRedis, expected) => {
    const { send, shed, drained } = crowd({ reachesRedis });
    send(5000);
    await nextTurn();
    send(100, performance.now() + 3000);
    expect(shed).toHaveLength(expected);
    await drained();
  });
});
