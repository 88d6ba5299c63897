import { AFTER_ALL, type FrontierKey, type QueuedVisit, type Tables } from './tables.js';

/** One run's waiting visits. They stay on disk until committed, and memory holds one key for each lane. */
export class Frontier {
  /** The first key of each lane that is not claimed. */
  private readonly heads: Map<string, FrontierKey> = new Map();
  private readonly claimed: Set<number> = new Set();
  private readonly added: FrontierKey[] = [];
  private readonly removed: FrontierKey[] = [];

  constructor(
    private readonly table: Tables['frontier'],
    run: number,
  ) {
    for (let start: (number | string)[] = [run]; ;) {
      const [head] = table.getKeys({ start, end: [run, AFTER_ALL], limit: 1 });
      if (head === undefined) return;
      this.heads.set(head[1], head);
      start = [run, head[1], Infinity];
    }
  }

  lanes(): Iterable<string> {
    return this.heads.keys();
  }

  peek(lane: string): number | undefined {
    return this.heads.get(lane)?.[2];
  }

  claim(lane: string): { readonly key: FrontierKey; readonly queued: QueuedVisit } | undefined {
    const key = this.heads.get(lane);
    if (key === undefined) return undefined;
    const isWithdrawn = this.claimed.has(key[3]);
    this.claimed.add(key[3]);
    this.advance(key);
    if (isWithdrawn) return this.claim(lane);
    const queued = this.table.get(key);
    if (queued === undefined) throw new Error(`The frontier has lost a visit of ${lane}.`);
    return { key, queued };
  }

  /** Call in a transaction, with an id above all earlier ones. */
  add(key: FrontierKey, queued: QueuedVisit): void {
    this.table.putSync(key, queued);
    this.added.push(key);
  }

  /** Call in a transaction. */
  remove(key: FrontierKey): void {
    this.table.removeSync(key);
    this.claimed.add(key[3]);
    this.removed.push(key);
  }

  /** Call when the transaction is committed. Until then, reads see the table as it was. */
  settle(): void {
    for (const key of this.added.splice(0)) {
      const head = this.heads.get(key[1]);
      if (head === undefined || key[2] < head[2]) this.heads.set(key[1], key);
    }
    for (const key of this.removed.splice(0)) {
      this.claimed.delete(key[3]);
      if (this.heads.get(key[1])?.[3] === key[3]) this.advance(key);
    }
  }

  isClaimed(key: FrontierKey): boolean {
    return this.claimed.has(key[3]);
  }

  private advance([run, lane, rank, id]: FrontierKey): void {
    for (const key of this.table.getKeys({ start: [run, lane, rank, id + 1], end: [run, lane, Infinity] })) {
      if (this.claimed.has(key[3])) continue;
      this.heads.set(lane, key);
      return;
    }
    this.heads.delete(lane);
  }
}
