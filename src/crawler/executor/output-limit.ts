/** Bounds the memory that callbacks' items and requests take until they are committed. */
import { setImmediate } from 'node:timers/promises';
import { PageLimitError } from '../../util/errors.js';
import { formatCount } from '../../util/printable.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { Call } from './watchdog.js';

/** What each takes beside its text, on its way through the commit. */
const BYTES_PER_ITEM = 50;
const BYTES_PER_REQUEST = 400;
/** While the running callbacks hold this share of the limit together, only one of them goes on. */
const SHARE_TOGETHER = 1 / 4;
/** Smaller outputs can't add up to much, since few pages wait for their commit. */
const SHARE_TO_WRITE_FIRST = 1 / 100;

function sizeOf({ url, data = '', body, headers }: QueuedRequest): number {
  let size = BYTES_PER_REQUEST + url.length + data.length + (body?.length ?? 0);
  for (const name in headers) size += name.length + headers[name].length;
  return size;
}

/** Shared by the callbacks of one thread. */
export class OutputLimit {
  heldBytes: number = 0;
  leader: OutputMeter | undefined;

  /** Present while large outputs are on their way to the disk. No callback goes on meanwhile. */
  writing: Promise<void> | undefined;
  private unwrittenBytes: number = 0;

  /** `written` resolves once all that is committed by then has left the heap. */
  constructor(
    readonly maxBytes: number,
    private readonly written?: () => Promise<void>,
  ) {}

  get maxRequests(): number {
    return Math.floor(this.maxBytes / BYTES_PER_REQUEST);
  }

  /** An output leaves its callback, and is committed in this turn of the event loop. */
  handOver(bytes: number): void {
    this.heldBytes -= bytes;
    if (bytes > this.maxBytes * SHARE_TO_WRITE_FIRST) this.unwrittenBytes += bytes;
    if (this.unwrittenBytes <= this.maxBytes * SHARE_TOGETHER || this.writing !== undefined) return;
    this.unwrittenBytes = 0;
    const end = (): undefined => (this.writing = undefined);
    // The engine deals with a failed write.
    this.writing = setImmediate().then(this.written).then(end, end);
  }
}

/** Counts one callback's output. */
export class OutputMeter {
  private bytes: number = 0;
  private items: number = 0;
  private requests: number = 0;
  private readonly followers: (() => void)[] = [];

  constructor(
    private readonly limit: OutputLimit,
    private readonly call: Call,
  ) {}

  /** An item that a transform has dropped is empty. */
  addItem(json: string): void {
    this.items++;
    this.add(BYTES_PER_ITEM + json.length);
  }

  addRequest(request: QueuedRequest): void {
    this.requests++;
    this.add(sizeOf(request));
  }

  /** For a link that is dropped as known. It counts too, so that the limit is the same on every thread. */
  addLink(url: string): void {
    this.requests++;
    this.add(BYTES_PER_REQUEST + url.length);
  }

  /** Gives a promise if the callback must wait before it yields more. */
  room(): Promise<void> | undefined {
    const { limit } = this;
    if (limit.writing !== undefined) return this.call.waitFor(limit.writing).then(() => this.room());
    if (limit.heldBytes <= limit.maxBytes * SHARE_TOGETHER) return undefined;
    const leader = (limit.leader ??= this);
    if (leader === this) return undefined;
    return this.call.waitFor(new Promise<void>((resolve) => leader.followers.push(resolve))).then(() => this.room());
  }

  close(): void {
    this.limit.handOver(this.bytes);
    if (this.limit.leader === this) this.limit.leader = undefined;
    for (const resume of this.followers) resume();
  }

  private add(bytes: number): void {
    // Nobody waits for its output, so this only ends its generator.
    if (this.call.isAbandoned) throw new Error('The callback has been given up.');
    this.bytes += bytes;
    this.limit.heldBytes += bytes;
    if (this.bytes <= this.limit.maxBytes) return;
    const [items, requests, max] = [this.items, this.requests, this.limit.maxBytes].map(formatCount);
    throw new PageLimitError(
      `One page's output passed the limit of ${max} bytes, at ${items} items and ${requests} requests. ` +
        "If the callback doesn't yield without end, raise maxOutputBytes.",
    );
  }
}
