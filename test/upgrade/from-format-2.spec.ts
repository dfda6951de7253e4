import { testDataDirOf } from './data-dir.js';
import { testUpgradeFrom } from './upgrade.js';

describe('an upgrade from format 2', () => testUpgradeFrom(2));

describe('a DATA_DIR of format 2', () => testDataDirOf(2));
