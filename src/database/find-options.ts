import { type FindOperator, LessThan } from 'typeorm';

/** Leaves out the filters that were not given. Anywhere else, TypeORM refuses an undefined one. */
export function whereGiven<Filters extends object>(filters: Filters): Partial<Filters> {
  return Object.fromEntries(Object.entries(filters).filter(([, value]) => value !== undefined)) as Partial<Filters>;
}

/** The ids after a cursor, in a list that has the newest first. */
export function below(cursor: bigint | undefined): FindOperator<string> | undefined {
  return cursor === undefined ? undefined : LessThan(String(cursor));
}
