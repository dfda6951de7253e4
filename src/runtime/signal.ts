/** Lets a lower module tell higher ones what happened, without importing them. */
export class Signal<Args extends unknown[]> {
  private readonly listeners: ((...args: Args) => void)[] = [];

  listen(listener: (...args: Args) => void): void {
    this.listeners.push(listener);
  }

  send(...args: Args): void {
    for (const listener of this.listeners) listener(...args);
  }
}
