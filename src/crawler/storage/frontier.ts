import type { Batch } from './batch.js';
import type { HeaderCipher } from './run-cipher.js';
import { AFTER_ALL, type FrontierKey, type FrontierRecord, type Tables } from './tables.js';

/** Opening a cursor costs as much as reading dozens of keys. The slots share this many, up to a limit for each. */
const KEYS_READ_AHEAD = 4096;
const MOST_PER_SLOT = 64;

export function precedes(a: FrontierKey, b: FrontierKey): boolean {
  return a[2] === b[2] ? a[3] < b[3] : a[2] < b[2];
}

export interface Claimed {
  readonly key: FrontierKey;
  readonly queued: FrontierRecord;
}

/** One run's waiting requests, in slots. */
export interface WaitingRequests {
  slotKeys(): Iterable<string>;
  /** The rank of the request that `claim` would give. */
  peek(slotKey: string): number | undefined;
  claim(slotKey: string): Claimed | undefined;
  /** Call in a write, with an id above all earlier ones. */
  add(key: FrontierKey, queued: FrontierRecord): void;
  /** Call in a write. */
  remove(key: FrontierKey): void;
  /** Call when the transaction is committed. Until then, what it added can't be claimed. */
  settle(): void;
  isClaimed(key: FrontierKey): boolean;
}

/** Requests stay on disk until committed, and memory holds the next few keys of each slot. */
export class Frontier implements WaitingRequests {
  /** Keys that are not claimed, in order and with none between them left out. No list is empty. */
  private readonly heads: Map<string, FrontierKey[]> = new Map();
  private readonly claimed: Set<number> = new Set();
  private readonly added: FrontierKey[] = [];
  private readonly removed: FrontierKey[] = [];

  constructor(
    private readonly table: Tables['frontier'],
    private readonly batch: Batch,
    run: number,
    private readonly cipher: HeaderCipher,
  ) {
    for (let start: (number | string)[] = [run]; ;) {
      const [head] = table.getKeys({ start, end: [run, AFTER_ALL], limit: 1 });
      if (head === undefined) return;
      this.heads.set(head[1], [head]);
      start = [run, head[1], Infinity];
    }
  }

  slotKeys(): Iterable<string> {
    return this.heads.keys();
  }

  peek(slotKey: string): number | undefined {
    return this.firstKeyOf(slotKey)?.[2];
  }

  firstKeyOf(slotKey: string): FrontierKey | undefined {
    for (;;) {
      const key = this.heads.get(slotKey)?.[0];
      // One that was withdrawn is in the table until its transaction is committed.
      if (key === undefined || !this.claimed.has(key[3])) return key;
      this.drop(key);
    }
  }

  claim(slotKey: string): Claimed | undefined {
    const key = this.firstKeyOf(slotKey);
    if (key === undefined) return undefined;
    this.claimed.add(key[3]);
    this.drop(key);
    const queued = this.table.get(key);
    if (queued === undefined) throw new Error(`The frontier has lost a request of ${slotKey}.`);
    return { key, queued: this.cipher.decrypt(queued) };
  }

  add(key: FrontierKey, queued: FrontierRecord): void {
    this.batch.putJson(this.table, key, this.cipher.encrypt(queued));
    this.added.push(key);
  }

  remove(key: FrontierKey): void {
    this.batch.remove(this.table, key);
    this.claimed.add(key[3]);
    this.removed.push(key);
  }

  settle(): void {
    if (this.added.length + this.removed.length === 0) return;
    for (const key of this.added.splice(0)) {
      const head = this.heads.get(key[1]);
      if (head === undefined) this.heads.set(key[1], [key]);
      else if (key[2] < head[head.length - 1][2])
        this.heads.set(key[1], [...head.filter((each) => precedes(each, key)), key]);
    }
    for (const key of this.removed.splice(0)) {
      this.claimed.delete(key[3]);
      this.drop(key);
    }
  }

  isClaimed(key: FrontierKey): boolean {
    return this.claimed.has(key[3]);
  }

  private drop([run, slotKey, rank, id]: FrontierKey): void {
    const head = this.heads.get(slotKey) ?? [];
    const at = head.findIndex((key) => key[3] === id);
    if (at === -1) return;
    head.splice(at, 1);
    if (head.length > 0) return;
    const wanted = Math.min(Math.ceil(KEYS_READ_AHEAD / this.heads.size), MOST_PER_SLOT);
    for (const key of this.table.getKeys({ start: [run, slotKey, rank, id + 1], end: [run, slotKey, Infinity] })) {
      if (!this.claimed.has(key[3]) && head.push(key) === wanted) break;
    }
    if (head.length === 0) this.heads.delete(slotKey);
  }
}
