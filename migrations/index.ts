import { Ledger1798156800000 } from './1798156800000-ledger.js';

export const migrations = [Ledger1798156800000];
