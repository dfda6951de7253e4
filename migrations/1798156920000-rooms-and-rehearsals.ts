import { AddColumns } from './columns.js';

// `room` holds JSON.
export class RoomsAndRehearsals1798156920000 extends AddColumns {
  protected readonly columns = {
    sales: { room: 'VARCHAR(255)', challenge: 'VARCHAR(16)', test: 'BOOLEAN' },
    orders: { test: 'BOOLEAN' },
    payments: { test: 'BOOLEAN' },
  };
}
