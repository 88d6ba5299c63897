import { join } from 'node:path';
import type { Database, RangeOptions } from 'lmdb';
import { Environment } from './environment.js';
import { storeError } from './errors.js';
import { LOG_FOLDER, PAGES_FILE } from './format.js';
import { type LogEntry, LogFiles, type LogPointer, type LogWriter } from './log-files.js';
import type { OpenLock } from './open-lock.js';
import { removeKeys, writeInSlices } from './small-transactions.js';

/** No value of format 1 begins with this byte. */
const POINTER_MARK = 0xff;
const POINTER_BYTES = 15;
/** With a file's number, the key of a pointer to the end of what the index has of that file. */
export const END_PREFIX = 'log:';

function encodePointer({ file, offset, length }: LogPointer): Buffer {
  const bytes = Buffer.allocUnsafe(POINTER_BYTES);
  bytes[0] = POINTER_MARK;
  bytes.writeUInt32BE(file, 1);
  bytes.writeUIntBE(offset, 5, 6);
  bytes.writeUInt32BE(length, 11);
  return bytes;
}

/** Gives nothing for a row that holds its value itself, as in format 1. */
export function decodePointer(row: Buffer): LogPointer | undefined {
  if (row.length !== POINTER_BYTES || row[0] !== POINTER_MARK) return undefined;
  return { file: row.readUInt32BE(1), offset: row.readUIntBE(5, 6), length: row.readUInt32BE(11) };
}

/** The keys that begin with a prefix, which ends in a colon. */
export function prefixRange(prefix: string): { start: string; end: string } {
  return { start: prefix, end: `${prefix.slice(0, -1)};` };
}

export function endKey(file: number): string {
  return END_PREFIX + file;
}

/**
 * Values in append-only files, with an index in lmdb. A value is safe once it is appended, because whoever opens the log
 * reads what the index lacks. It enters the index only when it is on the disk.
 */
export class PageLog {
  readonly files: LogFiles;
  readonly environment: Environment;
  readonly index: Database<Buffer, string>;
  /** What is in the files and not yet in the index. */
  private readonly unindexed: Map<string, LogEntry> = new Map();
  /** The files of other processes that have such entries. */
  private readonly foreignFiles: Set<number> = new Set();
  private lastFile: number = 0;
  private writer: LogWriter | undefined;
  private lastFlush: Promise<void> = Promise.resolve();
  private nextFlush: Promise<void> | undefined;
  /** After one failed write all fail, because the file may end in a torn entry. */
  private failure: Error | undefined;

  constructor(
    private readonly folder: string,
    private readonly access: 'read' | 'write' | 'prune',
    lock?: OpenLock,
  ) {
    this.files = new LogFiles(join(folder, LOG_FOLDER));
    this.environment = new Environment(join(folder, PAGES_FILE), access === 'read' ? 'read' : 'write', lock);
    this.index = this.environment.table('cache', 'binary');
    for (const [file, size] of this.files.list()) {
      this.lastFile = file;
      for (const entry of this.files.scan(file, this.readEnd(file), size)) {
        this.foreignFiles.add(file);
        this.note(entry);
      }
    }
  }

  get(key: string): Buffer | undefined {
    const entry = this.unindexed.get(key);
    return entry === undefined ? this.getIndexed(key) : this.files.read(entry);
  }

  /** Such a value is on the disk, whichever process wrote it. */
  getIndexed(key: string): Buffer | undefined {
    const row = this.index.getBinaryFast(key);
    if (row === undefined) return undefined;
    const pointer = decodePointer(row);
    return pointer === undefined ? this.index.getBinary(key) : this.files.read(pointer);
  }

  set(key: string, value: Buffer): void {
    this.append((writer) => [writer.append(key, value)]);
  }

  /** Takes what `joinEntries` gives. */
  setAll(entries: Uint8Array): void {
    this.append((writer) => writer.appendAll(entries));
  }

  /** The values stay in their files until a prune. */
  async delete(range: RangeOptions): Promise<void> {
    await this.flush();
    await removeKeys(this.environment, this.index, range, (key) => !key.startsWith(END_PREFIX));
  }

  /** Resolves once every value so far survives a power cut, and other processes can find it. */
  flush(): Promise<void> {
    if (this.unindexed.size === 0) return this.lastFlush;
    this.nextFlush ??= this.lastFlush.then(() => {
      this.nextFlush = undefined;
      return this.syncAndIndex([...this.unindexed.values()]);
    });
    return (this.lastFlush = this.nextFlush);
  }

  /** Later values go to a new file. */
  async endFile(): Promise<void> {
    await this.flush();
    this.writer?.close();
    this.writer = undefined;
  }

  async close(): Promise<void> {
    // What can't be indexed now is found by the next process. One that has only read changes nothing.
    await (this.writer === undefined ? this.lastFlush : this.flush()).catch(() => {});
    this.writer?.close();
    this.writer = undefined;
    this.failure ??= storeError(this.folder, new Error('it is closed'));
    this.files.close();
    await this.environment.close();
  }

  private append(write: (writer: LogWriter) => LogEntry[]): void {
    if (this.failure !== undefined) throw this.failure;
    try {
      for (const entry of write((this.writer ??= this.createFile()))) this.note(entry);
    } catch (error) {
      throw (this.failure = storeError(this.folder, error));
    }
  }

  /** Entries stay in the order of their files, so that the index never skips one. */
  private note(entry: LogEntry): void {
    this.unindexed.delete(entry.key);
    this.unindexed.set(entry.key, entry);
  }

  private readEnd(file: number): number {
    const row = this.index.getBinaryFast(endKey(file));
    return (row && decodePointer(row)?.offset) ?? 0;
  }

  /** The index may still know of a file that was deleted, so its number is not used again. */
  private createFile(): LogWriter {
    for (const key of this.index.getKeys(prefixRange(END_PREFIX)))
      this.lastFile = Math.max(this.lastFile, Number(key.slice(END_PREFIX.length)));
    const writer = this.files.create(this.lastFile);
    this.lastFile = writer.file;
    return writer;
  }

  private async syncAndIndex(entries: readonly LogEntry[]): Promise<void> {
    const { environment, foreignFiles, unindexed } = this;
    if (entries.length === 0) return;
    try {
      await Promise.all([this.writer?.sync(), ...Array.from(foreignFiles, (file) => this.files.sync(file))]);
      if (this.access === 'prune') await writeInSlices(environment, entries, (slice) => this.addToIndex(slice));
      else await environment.write(() => this.addToIndex(entries));
    } catch (error) {
      throw (this.failure ??= storeError(this.folder, error));
    }
    foreignFiles.clear();
    for (const entry of entries) if (unindexed.get(entry.key) === entry) unindexed.delete(entry.key);
  }

  private addToIndex(entries: readonly LogEntry[]): void {
    const { batch } = this.environment;
    const ends = new Map<number, number>();
    for (const entry of entries) {
      const end = entry.offset + entry.length;
      // A writer that lives has indexed the entry by itself, and may have replaced it since.
      if (this.foreignFiles.has(entry.file) && end <= this.readEnd(entry.file)) continue;
      batch.putBytes(this.index, entry.key, encodePointer(entry));
      ends.set(entry.file, end);
    }
    for (const [file, offset] of ends)
      batch.putBytes(this.index, endKey(file), encodePointer({ file, offset, length: 0 }));
  }
}
