import { Heap } from '../../util/heap.js';
import { type Claimed, type Frontier, precedes, type WaitingRequests } from './frontier.js';
import type { FrontierKey, FrontierRecord } from './tables.js';

/** Requests that would take more memory than this go to the disk. */
const MOST_BYTES = 8 * 2 ** 20;
/** What a request takes beside its URL and its data. */
const BYTES_PER_REQUEST = 400;

interface Held extends Claimed {
  heapIndex: number;
  isClaimed: boolean;
}

function bytesOf({ request: { url, data = '', headers } }: FrontierRecord): number {
  let bytes = BYTES_PER_REQUEST + url.length + data.length;
  for (const name in headers) bytes += headers[name].length;
  return bytes;
}

/** The frontier of a run that has one slot and is never resumed. So it writes only the requests that memory can't hold. */
export class MemoryFrontier implements WaitingRequests {
  private readonly byId: Map<number, Held> = new Map();
  private readonly unclaimed: Heap<Held> = new Heap((a, b) => precedes(a.key, b.key));
  private readonly added: Held[] = [];
  private bytes: number = 0;

  constructor(private readonly overflow: Frontier) {}

  slotKeys(): Iterable<string> {
    const { first } = this.unclaimed;
    return first === undefined ? this.overflow.slotKeys() : [first.key[1]];
  }

  peek(slotKey: string): number | undefined {
    return this.dueIn(slotKey)?.key[2] ?? this.overflow.peek(slotKey);
  }

  claim(slotKey: string): Claimed | undefined {
    const held = this.dueIn(slotKey);
    if (held === undefined) return this.overflow.claim(slotKey);
    this.unclaimed.remove(held);
    held.isClaimed = true;
    return held;
  }

  add(key: FrontierKey, queued: FrontierRecord): void {
    const bytes = this.bytes + bytesOf(queued);
    if (bytes > MOST_BYTES) return this.overflow.add(key, queued);
    this.bytes = bytes;
    const held = { key, queued, heapIndex: -1, isClaimed: false };
    this.byId.set(key[3], held);
    this.added.push(held);
  }

  remove(key: FrontierKey): void {
    const held = this.byId.get(key[3]);
    if (held === undefined) return this.overflow.remove(key);
    this.byId.delete(key[3]);
    this.unclaimed.remove(held);
    held.isClaimed = true;
    this.bytes -= bytesOf(held.queued);
  }

  settle(): void {
    if (this.added.length > 0) for (const held of this.added.splice(0)) if (!held.isClaimed) this.unclaimed.add(held);
    this.overflow.settle();
  }

  isClaimed(key: FrontierKey): boolean {
    return this.byId.get(key[3])?.isClaimed ?? this.overflow.isClaimed(key);
  }

  /** The first request in memory, unless one on the disk goes before it. */
  private dueIn(slotKey: string): Held | undefined {
    const { first } = this.unclaimed;
    const rival = this.overflow.firstKeyOf(slotKey);
    return first !== undefined && (rival === undefined || precedes(first.key, rival)) ? first : undefined;
  }
}
