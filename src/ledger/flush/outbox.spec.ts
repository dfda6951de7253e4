import { BATCH_BYTES, BATCH_CHANGES, joinSlices, sliceWritten } from './outbox.js';

function written(
  afterSeq: number,
  seq: number,
  { epoch = 7, flushedSeq = 10, changes = `up to ${seq}`, history = 'a' } = {},
) {
  const marks = { mark: `${seq}${history}`, afterMark: `${afterSeq}${history}`, flushedMark: `${flushedSeq}a` };
  const answer = { saleId: 's', epoch, seq, flushedSeq, changeCount: seq - afterSeq, nowMs: 0, values: [], ...marks };
  return sliceWritten({ ...answer, backlogBytes: 0 }, changes);
}

describe('joinSlices', () => {
  it('joins entries that follow on from what Redis knew to be stored', () => {
    expect(joinSlices([written(10, 12), written(12, 15)])).toMatchObject({
      epoch: 7,
      seq: 15,
      flushedSeq: 10,
      entries: [
        { afterSeq: 10, lastSeq: 12, changes: 'up to 12' },
        { afterSeq: 12, lastSeq: 15, changes: 'up to 15' },
      ],
    });
  });

  it('goes on from a later commit, without the entries that it covered', () => {
    const slices = [written(12, 15), written(15, 16)];

    expect(joinSlices(slices, { epoch: 7, seq: 15, mark: '15a' })).toMatchObject({
      seq: 16,
      entries: [{ afterSeq: 15 }],
    });
    expect(joinSlices(slices, { epoch: 7, seq: 20, mark: '20a' })).toMatchObject({ flushedSeq: 20, entries: [] });
  });

  it('takes no word from a commit of another epoch, whose numbers may be used again', () => {
    expect(joinSlices([written(10, 12)], { epoch: 6, seq: 20, mark: '20a' })).toMatchObject({
      entries: [{ lastSeq: 12 }],
    });
    expect(joinSlices([written(20, 22)], { epoch: 6, seq: 20, mark: '20a' })).toBeUndefined();
  });

  it.each([
    ['a caller without its changes', [written(10, 12), undefined]],
    ['a gap before them', [written(11, 12)]],
    ['a gap between them', [written(10, 12), written(13, 14)]],
    ['two histories', [written(10, 12), written(12, 14, { history: 'b' })]],
    ['two epochs', [written(10, 12), written(12, 14, { epoch: 8 })]],
    ['too many changes', [written(10, 11), written(11, 11 + BATCH_CHANGES)]],
    ['too many bytes', [written(10, 11, { changes: '秒'.repeat(BATCH_BYTES / 3 + 1) })]],
  ])('leaves it to a read of the outbox for %s', (_, slices) => {
    expect(joinSlices(slices)).toBeUndefined();
  });
});
