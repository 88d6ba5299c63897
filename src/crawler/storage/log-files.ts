/** The files of the page log. Each has one writer, which only appends. An entry is two lengths, a key and a value. */
import {
  closeSync,
  fdatasync,
  fsync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  rmSync,
  statSync,
  truncateSync,
  writevSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { asBuffer } from '../../document/encoding/bytes.js';
import { codeOf } from '../../util/errors.js';
import { stripChecksum } from './checksum.js';

/** Where a value lies. */
export interface LogPointer {
  readonly file: number;
  readonly offset: number;
  readonly length: number;
}

export interface LogEntry extends LogPointer {
  readonly key: string;
}

/** One byte for the key's length, and four for the value's. Keys are ASCII. */
const HEADER_BYTES = 5;
const MOST_KEY_BYTES = 255;
const MOST_OPEN_FILES = 32;
/** Less than any system reads or writes in one call. */
const MOST_BYTES_AT_ONCE = 2 ** 30;

/** What an entry takes in its file. */
export function measureEntry({ key, length }: LogEntry): number {
  return HEADER_BYTES + key.length + length;
}

function buildHeader(key: string, value: Buffer): Buffer {
  const header = Buffer.allocUnsafe(HEADER_BYTES + key.length);
  header.writeUInt8(key.length);
  header.writeUInt32BE(value.length, 1);
  header.write(key, HEADER_BYTES, 'latin1');
  return header;
}

/** Of the entry at `start` in bytes that lie at `base` in their file. */
function readHeader(bytes: Buffer, start: number, file: number, base: number): LogEntry {
  const keyEnd = start + HEADER_BYTES + bytes[start];
  const key = bytes.toString('latin1', start + HEADER_BYTES, keyEnd);
  return { key, file, offset: base + keyEnd, length: bytes.readUInt32BE(start + 1) };
}

/** Entries as a file has them, in memory of their own, which a thread can hand over. */
export function joinEntries(entries: readonly (readonly [key: string, value: Buffer])[]): Buffer<ArrayBuffer> {
  const parts = entries.flatMap(([key, value]) => [buildHeader(key, value), value]);
  const joined = Buffer.allocUnsafeSlow(parts.reduce((sum, part) => sum + part.length, 0));
  parts.reduce((offset, part) => offset + part.copy(joined, offset), 0);
  return joined;
}

async function syncPath(path: string, flags: string): Promise<void> {
  const descriptor = openSync(path, flags);
  await promisify(fsync)(descriptor).finally(() => closeSync(descriptor));
}

/** The one file that this process appends to. */
export class LogWriter {
  size: number = 0;
  private hasDurableName: boolean = false;

  constructor(
    readonly file: number,
    private readonly path: string,
    private readonly descriptor: number,
  ) {}

  /** Once this returns, the entry survives the process. */
  append(key: string, value: Buffer): LogEntry {
    this.write(buildHeader(key, value), value);
    return { key, file: this.file, offset: this.size - value.length, length: value.length };
  }

  /** The same for what `joinEntries` gives. */
  appendAll(joined: Uint8Array): LogEntry[] {
    const [bytes, base] = [asBuffer(joined), this.size];
    this.write(bytes.subarray(0, 0), bytes);
    const entries: LogEntry[] = [];
    for (let start = 0; start < bytes.length;) {
      const entry = readHeader(bytes, start, this.file, base);
      entries.push(entry);
      start += measureEntry(entry);
    }
    return entries;
  }

  async sync(): Promise<void> {
    await promisify(fdatasync)(this.descriptor);
    // Windows can't sync a folder, and has no need to.
    if (this.hasDurableName || process.platform === 'win32') return;
    for (const folder of [dirname(this.path), dirname(dirname(this.path))]) await syncPath(folder, 'r');
    this.hasDurableName = true;
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private write(header: Buffer, value: Buffer): void {
    // A disk that is nearly full takes a part, and tells why only at the next write.
    for (let done = 0; done < header.length + value.length;) {
      const from = Math.max(done - header.length, 0);
      const parts = [header.subarray(done), value.subarray(from, from + MOST_BYTES_AT_ONCE)];
      done += writevSync(this.descriptor, parts, this.size + done);
    }
    this.size += header.length + value.length;
  }
}

/** Files are numbered from 1. */
export class LogFiles {
  private readonly descriptors: Map<number, number> = new Map();

  constructor(readonly folder: string) {}

  pathOf(file: number): string {
    return join(this.folder, `${file}.log`);
  }

  /** The size of each file, the oldest first. */
  list(): Map<number, number> {
    const names = statSync(this.folder, { throwIfNoEntry: false }) === undefined ? [] : readdirSync(this.folder);
    const files = names.filter((name) => /^[1-9]\d*\.log$/.test(name)).map((name) => parseInt(name, 10));
    return new Map(files.toSorted((a, b) => a - b).map((file) => [file, statSync(this.pathOf(file)).size]));
  }

  /** Makes a file with a number above `after`. */
  create(after: number): LogWriter {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    for (let file = after + 1; ; file++) {
      try {
        return new LogWriter(file, this.pathOf(file), openSync(this.pathOf(file), 'wx', 0o600));
      } catch (error) {
        if (codeOf(error) !== 'EEXIST') throw error;
      }
    }
  }

  /** Gives fewer bytes if the file is cut short or gone, and those then fail their checksum. */
  read({ file, offset, length }: LogPointer): Buffer {
    const descriptor = this.descriptors.get(file) ?? this.open(file);
    if (descriptor === undefined) return Buffer.alloc(0);
    const bytes = Buffer.allocUnsafe(length);
    for (let done = 0; done < length;) {
      const more = readSync(descriptor, bytes, done, Math.min(length - done, MOST_BYTES_AT_ONCE), offset + done);
      if (more === 0) return bytes.subarray(0, done);
      done += more;
    }
    return bytes;
  }

  /** The entries in a stretch of a file, up to the first that is torn. */
  *scan(file: number, from: number, to: number): Iterable<LogEntry> {
    for (let start = from; start + HEADER_BYTES < to;) {
      const header = this.read({ file, offset: start, length: HEADER_BYTES + MOST_KEY_BYTES });
      const entry = readHeader(header, 0, file, start);
      start = entry.offset + entry.length;
      if (start > to || stripChecksum(entry.key, this.read(entry)) === undefined) return;
      yield entry;
    }
  }

  /** For a file whose writer may have been killed before it synced. */
  async sync(file: number): Promise<void> {
    await syncPath(this.pathOf(file), 'r+');
    if (process.platform !== 'win32') await syncPath(this.folder, 'r');
  }

  /** A file that is cut to nothing is deleted. */
  truncate(file: number, size: number): void {
    // An open file would keep its disk blocks.
    this.release(file);
    if (size === 0) rmSync(this.pathOf(file));
    else if (size < statSync(this.pathOf(file)).size) truncateSync(this.pathOf(file), size);
  }

  close(): void {
    for (const file of this.descriptors.keys()) this.release(file);
  }

  private open(file: number): number | undefined {
    const [oldest] = this.descriptors.keys();
    if (this.descriptors.size === MOST_OPEN_FILES) this.release(oldest);
    try {
      const descriptor = openSync(this.pathOf(file), 'r');
      this.descriptors.set(file, descriptor);
      return descriptor;
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return undefined;
      throw error;
    }
  }

  private release(file: number): void {
    const descriptor = this.descriptors.get(file);
    this.descriptors.delete(file);
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
