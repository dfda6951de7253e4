import { readFileSync } from 'node:fs';
import Sequencer from '@jest/test-sequencer';

// These start browsers or servers, or sit through outages.
const LONG = /\/test\/(web|faults|upgrade|embedded)\/|(rotation|prometheus|recovery|outage|settling|webhooks)\.spec/;

/**
 * The same order in every run, also in a fresh clone: long files first, so that none runs alone at the end.
 * Those of the shared shop come last, since their open sales cost it work for as long as it runs.
 */
export default class LongFirst extends Sequencer {
  sort(tests) {
    const ranked = tests.map((test) => {
      const source = readFileSync(test.path, 'utf8');
      return { test, group: groupOf(test.path, source), size: source.length };
    });
    return ranked.sort((a, b) => a.group - b.group || b.size - a.size).map(({ test }) => test);
  }
}

function groupOf(path, source) {
  if (LONG.test(path)) return 0;
  return source.includes('useSharedShop(') ? 2 : 1;
}
