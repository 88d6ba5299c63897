/** A map that keeps the entries used last: between `capacity` and twice as many. */
export class RecentMap<Value> {
  private young: Map<string, Value> = new Map();
  private old: Map<string, Value> = new Map();

  constructor(private readonly capacity: number) {}

  get(key: string): Value | undefined {
    const young = this.young.get(key);
    if (young !== undefined) return young;
    const old = this.old.get(key);
    if (old !== undefined) this.set(key, old);
    return old;
  }

  set(key: string, value: Value): void {
    if (this.young.size === this.capacity) [this.old, this.young] = [this.young, new Map<string, Value>()];
    this.young.set(key, value);
  }
}
