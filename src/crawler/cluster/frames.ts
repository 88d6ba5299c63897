/**
 * A worker's reports are lines of JSON, cut into numbered frames. It keeps each frame until it has a receipt, so Redis
 * may lose or repeat any of them, and the coordinator still reads each report once and in order.
 */
import { setImmediate } from 'node:timers/promises';
import type { Receipt, Report } from './protocol.js';
import { Latch } from './waiting.js';

/** Each frame is a sign of life, so a large page on a slow line must be many. */
const FRAME_BYTES = 512 * 1024;
const NEWLINE = 0x0a;

export interface Frame {
  readonly worker: string;
  readonly number: number;
  readonly bytes: Buffer;
}

export function frameIn(value: Buffer): Frame {
  const end = value.indexOf(NEWLINE);
  const [worker, number] = value.toString('latin1', 0, end).split(' ');
  return { worker, number: Number(number), bytes: value.subarray(end + 1) };
}

export class FrameWriter {
  private readonly lines: string[] = [];
  /** The frames after the last receipt. */
  private readonly kept: Buffer[] = [];
  private received: number = 0;
  private pushed: number = 0;
  /** A gap that was seen up to this frame has been dealt with. */
  private mendedTo: number = 0;
  private nextFlush: Latch | undefined;
  private isPumping: boolean = false;

  /** `push` must not throw. `status` closes each group of reports. */
  constructor(
    private readonly worker: string,
    private readonly push: (frame: Buffer) => Promise<void>,
    private readonly status: () => Report,
  ) {}

  write(report: Report): void {
    this.lines.push(JSON.stringify(report));
    void this.flush();
  }

  /** Resolves once all that was written has been handed to Redis. */
  flush(): Promise<void> {
    const { opened } = (this.nextFlush ??= new Latch());
    if (!this.isPumping) void this.pump();
    return opened;
  }

  confirm({ received, afterGap }: Exclude<Receipt, 'dismissed'>): void {
    this.kept.splice(0, received - this.received);
    this.received = Math.max(this.received, received);
    this.pushed = Math.max(this.pushed, this.received);
    if (afterGap <= Math.max(this.mendedTo, this.received)) return;
    this.mendedTo = this.pushed;
    this.pushed = this.received;
    void this.flush();
  }

  private async pump(): Promise<void> {
    this.isPumping = true;
    // The rest of this turn's reports go in the same frame.
    await setImmediate();
    for (let flush = this.nextFlush; flush !== undefined; flush = this.nextFlush) {
      this.nextFlush = undefined;
      this.cut();
      while (this.pushed < this.received + this.kept.length) await this.push(this.kept[this.pushed++ - this.received]);
      flush.open();
    }
    this.isPumping = false;
  }

  private cut(): void {
    const lines = [...this.lines.splice(0), JSON.stringify(this.status())];
    const bytes = Buffer.concat(lines.map((line) => Buffer.from(`${line}\n`)));
    for (let at = 0; at < bytes.length; at += FRAME_BYTES) {
      const head = Buffer.from(`${this.worker} ${this.received + this.kept.length + 1}\n`);
      this.kept.push(Buffer.concat([head, bytes.subarray(at, at + FRAME_BYTES)]));
    }
  }
}

export class FrameReader {
  private received: number = 0;
  private afterGap: number = 0;
  private readonly unfinished: Buffer[] = [];

  get receipt(): Receipt {
    return { received: this.received, afterGap: this.afterGap };
  }

  /** Gives the reports that a frame completes. */
  read({ number, bytes }: Frame): Report[] {
    if (number > this.received + 1) this.afterGap = Math.max(this.afterGap, number);
    if (number !== this.received + 1) return [];
    this.received = number;
    const reports: Report[] = [];
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end !== -1; start = end + 1, end = bytes.indexOf(NEWLINE, start)) {
      const line = bytes.subarray(start, end);
      const whole = this.unfinished.length === 0 ? line : Buffer.concat([...this.unfinished.splice(0), line]);
      reports.push(JSON.parse(whole.toString()) as Report);
    }
    if (start < bytes.length) this.unfinished.push(bytes.subarray(start));
    return reports;
  }
}
