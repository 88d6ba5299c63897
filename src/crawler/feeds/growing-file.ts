import {
  closeSync,
  existsSync,
  fstatSync,
  fsyncSync,
  openSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import type { ExportProgress, ExportCheckpoint, CheckpointFile } from './checkpoint.js';
import { endOf, type Framing, type FramedExporter, type Inspection } from './exporters/framed.js';
import type { Warnings } from './exporters/warnings.js';
import type { Feed } from './feed.js';
import { readAt, syncFolder } from './files.js';

/** A file that takes items as they are committed, and is valid again after each write. */
export class GrowingFile {
  private readonly isNew: boolean;
  private readonly descriptor: number;
  private growth: { readonly frame: Framing; readonly firstItem: number };
  private done: ExportProgress;
  /** Where the next item goes, and the bytes that close the file there. */
  private offset: number;
  private closing: Buffer;
  /** Whether another program has added lines since the file was opened. */
  private isShared: boolean = false;

  constructor(
    private readonly path: string,
    private readonly format: FramedExporter,
    private readonly checkpoints: CheckpointFile,
    { frame, records }: Inspection,
    delivered: number,
  ) {
    this.isNew = !existsSync(path);
    this.descriptor = openSync(path, 'a+');
    this.growth = { frame, firstItem: delivered };
    this.done = { items: delivered, records };
    this.offset = frame.offset;
    const closingBytes = frame.closing === '' ? 0 : fstatSync(this.descriptor).size - frame.offset;
    this.closing = readAt(this.descriptor, frame.offset, Math.max(closingBytes, 0));
  }

  async follow(feed: Feed, warnings: Warnings): Promise<void> {
    const { offset, closing, done } = this;
    try {
      if (offset === 0) this.put('', 0);
      else this.record();
      for await (const batch of feed.batches(done.items)) {
        this.noticeOthers();
        this.put(this.format.texts(batch, this.growth.frame, this.isStart, warnings).join(''), batch.length);
      }
      this.noticeOthers();
      const isUndone = feed.ending === 'abandoned' || (feed.ending === 'failed' && this.done.items === 0);
      if (isUndone && !this.isShared) {
        if (this.isNew) return rmSync(this.path);
        this.replaceEnd(offset, closing);
      }
      // The run is marked finished after this, so the file must not be lost in a power cut.
      fsyncSync(this.descriptor);
      if (this.isNew) syncFolder(dirname(this.path));
    } finally {
      closeSync(this.descriptor);
    }
  }

  private get isStart(): boolean {
    return this.done.items === this.growth.firstItem;
  }

  private record(underWay?: ExportCheckpoint['underWay']): void {
    this.checkpoints.save({ done: this.done, underWay, growth: this.growth });
  }

  private put(text: string, count: number): void {
    const closing = Buffer.from(endOf(this.growth.frame, count === 0));
    const bytes = Buffer.concat([Buffer.from(text), closing]);
    const next = { items: this.done.items + count, records: this.done.records + count };
    this.record(next);
    try {
      this.replaceEnd(this.offset, bytes);
    } catch (error) {
      this.undoWrite();
      throw error;
    }
    this.offset += bytes.length - closing.length;
    this.closing = closing;
    this.done = next;
    this.record();
  }

  /** Cutting comes first, so that a kill leaves only the start of the new bytes, never a mix with the old. */
  private replaceEnd(offset: number, bytes: Buffer): void {
    if (this.growth.frame.closing !== '' || offset !== this.offset) truncateSync(this.path, offset);
    writeFileSync(this.descriptor, bytes);
  }

  /** Leaves a valid file after a write that the disk had no room for. */
  private undoWrite(): void {
    if (this.isShared) return;
    try {
      truncateSync(this.path, this.offset);
      writeFileSync(this.descriptor, this.closing);
      this.record();
    } catch {
      // The first fault is the one to report, and a resume mends the file.
    }
  }

  /** Others may add lines to JSON Lines. After any other change, items would be lost or the file spoilt. */
  private noticeOthers(): void {
    const { ino, size } = fstatSync(this.descriptor);
    if (statSync(this.path, { throwIfNoEntry: false })?.ino !== ino)
      throw new Error('it was moved, deleted or replaced while weir was writing it');
    if (size === this.offset + this.closing.length) return;
    const { frame } = this.growth;
    if (size < this.offset || frame.closing !== '')
      throw new Error('another program changed it while weir was writing it');
    const opening = readAt(this.descriptor, size - 1, 1).toString() === '\n' ? '' : '\n';
    this.growth = { frame: { ...frame, offset: size, opening }, firstItem: this.done.items };
    this.offset = size;
    this.isShared = true;
  }
}
