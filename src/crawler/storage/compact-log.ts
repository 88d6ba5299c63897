/** Gives back the space of the page log's values that the index no longer names. Nobody else may have the log open. */
import { freeBytesAt, punchHoles } from './compact.js';
import { StoreError } from './errors.js';
import type { ByteRange } from './lmdb-file.js';
import { type LogEntry, measureEntry } from './log-files.js';
import { decodePointer, END_PREFIX, endKey, type PageLog, prefixRange } from './page-log.js';
import { removeKeys, WORKING_BYTES } from './small-transactions.js';

const MOST_BYTES_PER_STEP = 64 * 1024 * 1024;

/** Values that are to be written anew, and not copied. */
export interface Rewrites {
  /** For each key, the most that its new value takes. */
  readonly sizes: ReadonlyMap<string, number>;
  rewrite(key: string): Promise<void>;
}

/** The log is whole, and still holds values that are to go. */
export class NoRoomError extends StoreError {
  constructor(folder: string, lacking: number) {
    super(
      `The runs are removed, but some of their pages are still in ${folder}, because the disk is too full to move ` +
        `the pages that stay. Free ${formatMegabytes(lacking)}, and prune again.`,
    );
  }
}

const NO_REWRITES: Rewrites = { sizes: new Map(), rewrite: () => Promise.resolve() };

function* listEntries({ index }: PageLog): Iterable<LogEntry> {
  for (const { key, value } of index.getRange()) {
    const pointer = key.startsWith(END_PREFIX) ? undefined : decodePointer(value);
    if (pointer !== undefined) yield { key, ...pointer };
  }
}

/** The live entries, in order, of each file that holds anything else or a value to rewrite. */
function findWastefulFiles(log: PageLog, rewrites: Rewrites): Map<number, LogEntry[]> {
  const deadBytes = log.files.list();
  const files = new Map<number, LogEntry[]>();
  for (const entry of listEntries(log)) {
    const left = deadBytes.get(entry.file);
    if (left === undefined) continue;
    deadBytes.set(entry.file, left - measureEntry(entry));
    if (rewrites.sizes.has(entry.key)) files.set(entry.file, []);
  }
  for (const [file, bytes] of deadBytes) if (bytes !== 0) files.set(file, []);
  for (const entry of listEntries(log)) files.get(entry.file)?.push(entry);
  for (const entries of files.values()) entries.sort((a, b) => a.offset - b.offset);
  return files;
}

function findGaps(entries: readonly LogEntry[]): ByteRange[] {
  let end = 0;
  return entries.flatMap((entry) => {
    const gap = { offset: end, length: entry.offset + entry.length - measureEntry(entry) - end };
    end = entry.offset + entry.length;
    return gap.length > 0 ? [gap] : [];
  });
}

function cutAfter(log: PageLog, file: number, entries: readonly LogEntry[]): void {
  const last = entries.at(-1);
  log.files.truncate(file, last === undefined ? 0 : last.offset + last.length);
}

/** Moves a file's entries to a new file from the last back, and shortens it behind them, so little room is needed. */
async function drain(log: PageLog, file: number, entries: LogEntry[], rewrites: Rewrites): Promise<void> {
  const measure = (entry: LogEntry): number => measureEntry(entry) + (rewrites.sizes.get(entry.key) ?? 0);
  let hasHoles = false;
  while (entries.length > 0) {
    const room = freeBytesAt(log.files.folder) - WORKING_BYTES;
    let first = entries.length;
    for (let bytes = 0; first > 0 && bytes < MOST_BYTES_PER_STEP && bytes + measure(entries[first - 1]) <= room;)
      bytes += measure(entries[--first]);
    if (first === entries.length) {
      if (hasHoles && !entries.some(({ key }) => rewrites.sizes.has(key))) return;
      if (!hasHoles && punchHoles(log.files.pathOf(file), findGaps(entries))) {
        hasHoles = true;
        continue;
      }
      throw new NoRoomError(log.files.folder, measure(entries[first - 1]) - room);
    }
    for (const entry of entries.splice(first)) {
      if (rewrites.sizes.has(entry.key)) await rewrites.rewrite(entry.key);
      else log.set(entry.key, log.files.read(entry));
    }
    await log.flush();
    await log.environment.synced();
    cutAfter(log, file, entries);
  }
}

export function formatMegabytes(bytes: number): string {
  return `${(Math.ceil(bytes / 1e5) / 10).toFixed(1)} MB`;
}

/** A kill at any moment leaves each value in its old place or its new one. */
export async function compactLog(log: PageLog, rewrites: Rewrites = NO_REWRITES): Promise<void> {
  await log.endFile();
  await log.environment.synced();
  const files = findWastefulFiles(log, rewrites);
  // First what takes no room.
  for (const [file, entries] of files) cutAfter(log, file, entries);
  for (const [file, entries] of files) await drain(log, file, entries, rewrites);
  const ends = new Set(Array.from(log.files.list().keys(), endKey));
  await removeKeys(log.environment, log.index, prefixRange(END_PREFIX), (key) => !ends.has(key));
}
