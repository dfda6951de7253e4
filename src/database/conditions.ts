/** A WHERE clause made of the filters that were given. */
export class Conditions {
  readonly values: unknown[] = [];
  private readonly clauses: string[] = [];

  /** Skipped if any of its values is undefined. */
  and(clause: string, ...values: unknown[]): this {
    if (values.includes(undefined)) return this;
    this.clauses.push(`(${clause})`);
    this.values.push(...values);
    return this;
  }

  get sql(): string {
    return this.clauses.join(' AND ') || 'TRUE';
  }
}
