/** Rows that can be read back from here until their table shows them. A row that changes twice is written once. */
export class UnsavedRows<Key, Value> {
  private waiting: Map<Key, Value> = new Map();
  private beingSaved: Map<Key, Value> | undefined;

  has(key: Key): boolean {
    return this.waiting.has(key) || this.beingSaved?.has(key) === true;
  }

  get(key: Key): Value | undefined {
    return this.waiting.has(key) ? this.waiting.get(key) : this.beingSaved?.get(key);
  }

  set(key: Key, value: Value): void {
    this.waiting.set(key, value);
  }

  /** Gives the rows for the next transaction. */
  save(): Iterable<[Key, Value]> {
    if (this.waiting.size === 0) return this.waiting;
    [this.beingSaved, this.waiting] = [this.waiting, new Map<Key, Value>()];
    return this.beingSaved;
  }

  /** Call when that is committed. */
  settle(): void {
    this.beingSaved = undefined;
  }
}
