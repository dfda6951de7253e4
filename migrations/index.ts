import { Ledger1798156800000 } from './1798156800000-ledger.js';
import { Fairness1798156840000 } from './1798156840000-fairness.js';
import { Operations1798156830000 } from './1798156830000-operations.js';

export const migrations = [Ledger1798156800000, Operations1798156830000, Fairness1798156840000];
