import { Ledger1798156800000 } from './1798156800000-ledger.js';
import { Fairness1798156840000 } from './1798156840000-fairness.js';

export const migrations = [Ledger1798156800000, Fairness1798156840000];
