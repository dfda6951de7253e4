import { readFileSync } from 'node:fs';
import Sequencer from '@jest/test-sequencer';

const WAITING = /\/test\/(faults|embedded)\/|(rotation|prometheus|recovery|outage|settling|webhooks)\.spec/;

/** Each kind of file is spread over its part of the run, from 0 to 1. A file is of the first kind that fits. */
const KINDS = [
  // The shared shop costs work for as long as it runs, so its files come last, and those with a browser first among them.
  {
    from: 0.95,
    to: 0.951,
    fits: ({ path, source }) => source.includes('useSharedShop(') && path.includes('/test/web/'),
  },
  { from: 0.951, to: 1, fits: ({ source }) => source.includes('useSharedShop(') },
  { from: 0, to: 0.4, fits: ({ path }) => path.includes('/test/upgrade/') },
  { from: 0, to: 0.8, fits: ({ path }) => path.includes('/test/web/') },
  { from: 0, to: 0.75, fits: ({ path }) => WAITING.test(path) },
  { from: 0, to: 0.95, fits: () => true },
];

/**
 * The same order in every run, also in a fresh clone. Files that keep a core busy, as with a browser, run beside
 * those that sit through outages. Long ones start early, so that none runs alone at the end.
 */
export default class Mixed extends Sequencer {
  sort(tests) {
    const files = tests
      .map((test) => ({ test, path: test.path, source: readFileSync(test.path, 'utf8') }))
      .sort((a, b) => b.source.length - a.source.length);
    const placed = KINDS.flatMap((kind) =>
      files
        .filter((file) => KINDS.find(({ fits }) => fits(file)) === kind)
        .map(({ test }, index, { length }) => ({ test, at: kind.from + ((kind.to - kind.from) * index) / length })),
    );
    return placed.sort((a, b) => a.at - b.at).map(({ test }) => test);
  }
}
