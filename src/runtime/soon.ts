/** A value that is usually there at once, such as a buyer whose key need not be fetched. */
export type Soon<T> = T | Promise<T>;

/** Goes on at once with a value that is there, since a promise costs as much as refusing a purchase does. */
export function andThen<T, Next>(value: Soon<T>, next: (value: T) => Soon<Next>): Soon<Next> {
  return value instanceof Promise ? value.then(next) : next(value);
}
