import { testDataDirOf } from './data-dir.js';
import { testUpgradeFrom } from './upgrade.js';

describe('an upgrade from format 1', () => testUpgradeFrom(1));

describe('a DATA_DIR of format 1', () => testDataDirOf(1));
