import { Heap } from '../../util/heap.js';
import type { Batch } from './batch.js';
import type { HeaderCipher } from './run-cipher.js';
import { AFTER_ALL, type FrontierKey, type FrontierRecord, type Tables } from './tables.js';

/** Requests beyond this much memory wait on the disk alone. */
const MOST_BYTES = 8 * 2 ** 20;
/** What a request takes beside its URL, its data and its headers. */
const BYTES_PER_REQUEST = 500;
/** Opening a cursor costs as much as reading dozens of keys. The slots share this many, up to a limit for each. */
const KEYS_READ_AHEAD = 4096;
const MOST_PER_SLOT = 64;

/** Where a request waits. Within a slot the lowest rank goes first, then the earliest to arrive. */
export interface QueuePosition {
  readonly slotKey: string;
  readonly rank: number;
  /** If the request is offered again while it waits, the later offer wins. */
  readonly yields?: boolean;
}

export interface Waiting {
  readonly key: FrontierKey;
  readonly queued: FrontierRecord;
}

/** A request in memory. */
interface Held extends Waiting {
  /** As in its key, which a long heap would take longer to reach. */
  readonly rank: number;
  readonly id: number;
  heapIndex: number;
  isStored: boolean;
  /** Its share of `MOST_BYTES`. It has none before it is saved, or if it is about to leave memory. */
  bytes: number;
}

function precedes(a: FrontierKey, b: FrontierKey): boolean {
  return a[2] === b[2] ? a[3] < b[3] : a[2] < b[2];
}

function goesFirst(a: Held, b: Held): boolean {
  return a.rank === b.rank ? a.id < b.id : a.rank < b.rank;
}

function estimateBytes({ request: { url, data = '', headers } }: FrontierRecord): number {
  let bytes = BYTES_PER_REQUEST + url.length + data.length;
  for (const name in headers) bytes += headers[name].length;
  return bytes;
}

/**
 * One run's waiting requests, by slot. A request can be claimed as soon as it is added, and is written behind. So one
 * that is done by the next save is never written.
 */
export class Frontier {
  private readonly held: Map<number, Held> = new Map();
  /** Those that are not claimed. No heap is empty. */
  private readonly heaps: Map<string, Heap<Held>> = new Map();
  /** For a slot with requests on the disk alone, its next stored keys that are not claimed. No list is empty. */
  private readonly heads: Map<string, FrontierKey[]> = new Map();
  private readonly claimed: Set<number> = new Set();
  private readonly added: Held[] = [];
  private removed: FrontierKey[] = [];
  /** The transaction under way takes these from the table, and these from memory. */
  private leavingTable: FrontierKey[] = [];
  private readonly leavingMemory: Held[] = [];
  private bytes: number = 0;

  /** Unless the run `mayResume`, only what memory can't hold is written. */
  constructor(
    private readonly table: Tables['frontier'],
    run: number,
    private readonly cipher: HeaderCipher,
    private readonly mayResume: boolean,
    private readonly mostBytes: number = MOST_BYTES,
  ) {
    for (let start: (number | string)[] = [run]; ;) {
      const [head] = table.getKeys({ start, end: [run, AFTER_ALL], limit: 1 });
      if (head === undefined) return;
      this.heads.set(head[1], [head]);
      start = [run, head[1], Infinity];
    }
  }

  slotKeys(): Iterable<string> {
    return new Set([...this.heads.keys(), ...this.heaps.keys()]);
  }

  /** The key of the request that `claim` would give. */
  peek(slotKey: string): FrontierKey | undefined {
    const inMemory = this.heaps.get(slotKey)?.first?.key;
    const stored = this.heads.get(slotKey)?.[0];
    return inMemory === undefined || (stored !== undefined && precedes(stored, inMemory)) ? stored : inMemory;
  }

  claim(slotKey: string): Waiting | undefined {
    const key = this.peek(slotKey);
    if (key === undefined) return undefined;
    this.take(key);
    const held = this.held.get(key[3]);
    if (held !== undefined) return held;
    const queued = this.table.get(key);
    if (queued === undefined) throw new Error(`The frontier has lost a request of ${slotKey}.`);
    return { key, queued: this.cipher.decrypt(queued) };
  }

  /** The id must be above all earlier ones. */
  add(key: FrontierKey, queued: FrontierRecord): void {
    const held = { key, queued, rank: key[2], id: key[3], heapIndex: -1, isStored: false, bytes: 0 };
    let heap = this.heaps.get(key[1]);
    if (heap === undefined) this.heaps.set(key[1], (heap = new Heap(goesFirst)));
    heap.add(held);
    this.held.set(key[3], held);
    this.added.push(held);
  }

  remove(key: FrontierKey): void {
    if (!this.isClaimed(key)) this.take(key);
    const held = this.held.get(key[3]);
    this.held.delete(key[3]);
    this.bytes -= held?.bytes ?? 0;
    if (held?.isStored === false) this.claimed.delete(key[3]);
    else this.removed.push(key);
  }

  isClaimed(key: FrontierKey): boolean {
    return this.claimed.has(key[3]);
  }

  save(batch: Batch): void {
    for (const held of this.added.splice(0)) {
      if (!this.held.has(held.key[3])) continue;
      const bytes = estimateBytes(held.queued);
      const fits = this.bytes + bytes <= this.mostBytes;
      if (fits) this.bytes += held.bytes = bytes;
      else this.leavingMemory.push(held);
      held.isStored = this.mayResume || !fits;
      if (held.isStored) batch.putJson(this.table, held.key, this.cipher.encrypt(held.queued));
    }
    [this.leavingTable, this.removed] = [this.removed, []];
    for (const key of this.leavingTable) batch.remove(this.table, key);
  }

  /** Call when the save is committed. */
  settle(): void {
    for (const key of this.leavingTable.splice(0)) this.claimed.delete(key[3]);
    for (const held of this.leavingMemory.splice(0)) {
      const { key } = held;
      if (this.isClaimed(key)) continue;
      this.leaveHeap(held);
      this.held.delete(key[3]);
      const head = this.heads.get(key[1]) ?? [];
      if (head.length === 0 || precedes(key, head[head.length - 1]))
        this.heads.set(key[1], [...head.filter((each) => precedes(each, key)), key]);
    }
  }

  private take(key: FrontierKey): void {
    const [run, slotKey, rank, id] = key;
    this.claimed.add(id);
    const held = this.held.get(id);
    if (held !== undefined) this.leaveHeap(held);
    const head = this.heads.get(slotKey);
    const at = head?.findIndex((each) => each[3] === id) ?? -1;
    if (head === undefined || at === -1) return;
    head.splice(at, 1);
    if (head.length > 0) return;
    const wanted = Math.min(Math.ceil(KEYS_READ_AHEAD / this.heads.size), MOST_PER_SLOT);
    for (const next of this.table.getKeys({ start: [run, slotKey, rank, id + 1], end: [run, slotKey, Infinity] })) {
      if (!this.isClaimed(next) && head.push(next) === wanted) break;
    }
    if (head.length === 0) this.heads.delete(slotKey);
  }

  private leaveHeap(held: Held): void {
    const heap = this.heaps.get(held.key[1]);
    heap?.remove(held);
    if (heap?.first === undefined) this.heaps.delete(held.key[1]);
  }
}
