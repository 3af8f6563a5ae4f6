/** Tells `useSyncExternalStore` that state outside React has changed. */
export class Signal {
  private readonly listeners = new Set<() => void>();
  private count = 0;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  /** A snapshot for state that is changed in place. */
  readonly version = (): number => this.count;

  emit(): void {
    this.count += 1;
    for (const listener of [...this.listeners]) listener();
  }
}
