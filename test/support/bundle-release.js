// Prints the file to run in place of `dist/src/cli/main.js` of the release in the given folder.
import { join } from 'node:path';
import { bundleRelease } from './bundle.js';

console.log(join(await bundleRelease(process.argv[2]), 'main.cjs'));
