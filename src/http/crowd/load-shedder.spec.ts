import { setImmediate as nextTurn } from 'node:timers/promises';
import { LoadShedder } from './load-shedder.js';

let nowMs = 0;
beforeEach(() => void jest.spyOn(performance, 'now').mockImplementation(() => nowMs));
afterEach(() => void jest.restoreAllMocks());

function crowd() {
  const shedder = new LoadShedder();
  const served: number[] = [];
  const shed: number[] = [];
  let count = 0;
  const send = (howMany: number, { isUrgent = false, takesMs = 0, ...fields }: Record<string, any> = {}) => {
    for (let n = 0; n < howMany; n++) {
      const id = count++;
      const serve = () => {
        served.push(id);
        nowMs += takesMs;
      };
      const request = { arrivedMs: nowMs, serve, fail: () => void shed.push(id), ...fields };
      if (isUrgent) shedder.enterUrgent(request);
      else shedder.enter(request);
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
    expect(served).toHaveLength(128);
    await nextTurn();
    expect(served).toHaveLength(256);
    await drained();
    expect(served).toEqual(Array.from({ length: 9000 }, (_, id) => id));
    expect(shed).toEqual([]);
  });

  it.each([
    ['are said to cost more', { cost: 8 }, 16],
    ['take long', { takesMs: 4 }, 3],
    ['take long, though they are urgent', { takesMs: 4, isUrgent: true }, 3],
  ])('serves fewer in a turn of those that %s', async (_which, fields, expected) => {
    const { send, served, drained } = crowd();
    send(100, fields);
    await nextTurn();
    expect(served).toHaveLength(expected);
    await drained();
  });

  it('serves in only one turn of 20 ms while connections come in, and then in each again', async () => {
    const { shedder, send, served, drained } = crowd();
    send(1000);
    for (let turn = 0; turn < 45; turn++) {
      nowMs++;
      shedder.noteConnection();
      await nextTurn();
    }
    expect(served).toHaveLength(3 * 128);
    await nextTurn();
    expect(served).toHaveLength(4 * 128);
    await drained();
  });

  it('says that its queue is long only while more than a thousand wait', async () => {
    const { shedder, send, drained } = crowd();
    send(1000);
    expect(shedder.isQueueLong).toBe(false);
    send(1);
    expect(shedder.isQueueLong).toBe(true);
    await drained();
    expect(shedder.isQueueLong).toBe(false);
  });

  it.each([
    ['requests', 20_000, 0],
    ['bytes', 64, 2 ** 20],
  ])('sheds at once the %s that the queue has no room for, until it has', async (_what, room, bytes) => {
    const { send, shed, drained } = crowd();
    send(room + 5, { bytes });
    expect(shed).toHaveLength(5);
    await drained();
    send(1, { bytes });
    await drained();
    expect(shed).toHaveLength(5);
  });

  it('sheds those who have waited too long', async () => {
    const { send, served, shed, drained } = crowd();
    send(100, { arrivedMs: nowMs - 6000 });
    await drained();
    expect([served.length, shed.length]).toEqual([0, 100]);
  });

  it('serves an urgent request ahead of the whole crowd', async () => {
    const { send, served, drained } = crowd();
    send(5000);
    send(1, { isUrgent: true });
    await drained();
    expect(served[0]).toBe(5000);
  });

  it('sheds no urgent request, however many come and however long they wait', async () => {
    const { send, shed, drained } = crowd();
    send(20_000 + 5, { isUrgent: true, arrivedMs: nowMs - 6000 });
    await drained();
    expect(shed).toEqual([]);
  });
});
