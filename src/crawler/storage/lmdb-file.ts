/** LMDB maps its files into memory, so a missing part kills the process with SIGBUS. These checks use plain reads. */
import { randomUUID } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fstatSync,
  linkSync,
  openSync,
  readSync,
  rmSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { uptime } from 'node:os';
import { codeOf } from '../../util/errors.js';
import { formatCount } from '../../util/printable.js';
import { StoreError } from './errors.js';

const MAGIC = 0xbeefc0de;
const NO_PAGE = 2n ** 64n - 1n;
const LEAST_PAGE_BYTES = 4096;
/** Each thread of each reparse takes a reader or two. */
export const MOST_READERS: number = 2048;
const LOCK_BYTES = 208 + 64 * MOST_READERS;
/** For LMDB's default of 126 readers. It lengthens such a file, with no disk blocks. */
export const LEAST_LOCK_BYTES: number = 208 + 64 * 126;
/** The two header pages of a new database, at the largest usual page size. */
const HEADER_BYTES = 2 * 16_384;

/** Offsets and flags in LMDB's 64-bit layout. */
const PAGE = { flags: 18, pointersEnd: 20, body: 24, isBranch: 1 } as const;
const META = { magic: 24, pageBytes: 48, flags: 52, trees: [48, 96], lastPage: 144, txn: 152, size: 160 } as const;
const NODE = { flags: 4, keyBytes: 6, key: 8, isBig: 1, isTable: 2, bigPages: 16 } as const;
const TREE = { pageCounts: [8, 16, 24], root: 40 } as const;
const IS_UNSYNCED = 0x1000;

export interface ByteRange {
  readonly offset: number;
  readonly length: number;
}

function bytesAt(file: number, offset: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  readSync(file, bytes, 0, length, offset);
  return bytes;
}

/** The header that LMDB will use. After a power cut, that is the last one that was synced. */
function metaOf(file: number, pageBytes: number): Buffer {
  const isFromEarlierBoot = fstatSync(file).mtimeMs < Date.now() - uptime() * 1000;
  return [0, pageBytes / 2, pageBytes]
    .map((offset) => bytesAt(file, offset, META.size))
    .filter((meta) => !isFromEarlierBoot || (meta.readUInt16LE(META.flags) & IS_UNSYNCED) === 0)
    .reduce((a, b) => (b.readBigUInt64LE(META.txn) > a.readBigUInt64LE(META.txn) ? b : a));
}

/**
 * Marks the pages that the headers and the trees use, and gives how many more the trees say that they have. Throws a
 * `RangeError` at one past the end of `isUsed`.
 */
function markPages(isUsed: Uint8Array, file: number, pageBytes: number, meta: Buffer): number {
  const waiting: bigint[] = [];
  let unseen = 2;
  const addTree = (tree: Buffer): void => {
    for (const offset of TREE.pageCounts) unseen += Number(tree.readBigUInt64LE(offset));
    if (tree.readBigUInt64LE(TREE.root) !== NO_PAGE) waiting.push(tree.readBigUInt64LE(TREE.root));
  };
  const mark = (first: bigint, count: bigint): void => {
    if (first + count > isUsed.length) throw new RangeError('A page is past the end');
    isUsed.fill(1, Number(first), Number(first + count));
    unseen -= Number(count);
  };
  mark(0n, 2n);
  for (const offset of META.trees) addTree(meta.subarray(offset));
  for (let number = waiting.pop(), read = 0; number !== undefined; number = waiting.pop()) {
    if (++read > isUsed.length) throw new RangeError('A tree has a cycle');
    mark(number, 1n);
    const page = bytesAt(file, Number(number) * pageBytes, pageBytes);
    const isBranch = (page.readUInt16LE(PAGE.flags) & PAGE.isBranch) !== 0;
    for (let pointer = 0; pointer < page.readUInt16LE(PAGE.pointersEnd); pointer += 2) {
      const node = page.subarray(PAGE.body + page.readUInt16LE(PAGE.body + pointer));
      const flags = node.readUInt16LE(NODE.flags);
      const value = node.subarray(NODE.key + node.readUInt16LE(NODE.keyBytes));
      if (isBranch) waiting.push(BigInt(node.readUIntLE(0, 6)));
      else if ((flags & NODE.isTable) !== 0) addTree(value);
      else if ((flags & NODE.isBig) !== 0) mark(value.readBigUInt64LE(), value.readBigUInt64LE(NODE.bigPages));
    }
  }
  return unseen;
}

/** The stretches of a closed database that hold nothing. It gives none unless LMDB's own counts agree. */
export function findFreeRanges(path: string): ByteRange[] {
  const file = openSync(path, 'r');
  try {
    const pageBytes = bytesAt(file, 0, META.size).readUInt32LE(META.pageBytes);
    const isUsed = new Uint8Array(Math.floor(fstatSync(file).size / pageBytes));
    // After a power cut LMDB goes back to the header that was synced last, so its pages are in use too.
    const synced = bytesAt(file, pageBytes / 2, META.size);
    for (const meta of [metaOf(file, pageBytes), ...(synced.readBigUInt64LE(META.txn) === 0n ? [] : [synced])])
      if (markPages(isUsed, file, pageBytes, meta) !== 0) return [];
    const ranges: ByteRange[] = [];
    for (let from = isUsed.indexOf(0), to; from !== -1; from = isUsed.indexOf(0, to)) {
      to = isUsed.indexOf(1, from);
      if (to === -1) to = isUsed.length;
      ranges.push({ offset: from * pageBytes, length: (to - from) * pageBytes });
    }
    return ranges;
  } finally {
    closeSync(file);
  }
}

function faultIn(file: number): string | undefined {
  const first = bytesAt(file, 0, META.size);
  const pageBytes = first.readUInt32LE(META.pageBytes);
  const sizeNow = (): number => fstatSync(file).size;
  const cut = (): string => `is cut short, at ${formatCount(sizeNow())} bytes`;
  if (sizeNow() < META.size) return cut();
  if (first.readUInt32LE(META.magic) !== MAGIC || pageBytes < LEAST_PAGE_BYTES)
    return 'does not begin as a database does';
  if (sizeNow() < 2 * pageBytes) return cut();
  const meta = metaOf(file, pageBytes);
  const pages = Math.floor(sizeNow() / pageBytes);
  if (meta.readBigUInt64LE(META.lastPage) < pages) return undefined;
  try {
    // A sound file may be shorter than its header says, if its last pages are free.
    markPages(new Uint8Array(pages), file, pageBytes, meta);
    return undefined;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  // A writer may have used those pages again meanwhile, and it could not work on a file that was cut.
  return metaOf(file, pageBytes).equals(meta) ? cut() : undefined;
}

/** Throws if a database lacks a part that LMDB would read. It writes nothing. */
export function checkWhole(path: string): void {
  if (!existsSync(path)) return;
  const file = openSync(path, 'r');
  try {
    const fault = fstatSync(file).size === 0 ? undefined : faultIn(file);
    if (fault === undefined) return;
    throw new StoreError(
      `${path} ${fault}, so the store can't be opened. Nothing was changed. ` +
        'Restore the file from a copy, or begin a new store with -s dataDir=FOLDER.',
    );
  } finally {
    closeSync(file);
  }
}

/** LMDB makes its lock file without disk blocks, and on a full disk the first write to it would be fatal. */
export function reserveLockOf(path: string, bytes: number = LOCK_BYTES): void {
  const lock = `${path}-lock`;
  if (existsSync(lock)) return;
  const draft = `${lock}.${randomUUID()}`;
  try {
    writeFileSync(draft, Buffer.alloc(bytes + (existsSync(path) ? 0 : HEADER_BYTES)), { mode: 0o600 });
    truncateSync(draft, bytes);
    linkSync(draft, lock);
  } catch (error) {
    // Otherwise another process was first, or the folder is read-only or has no hard links. LMDB copes with those.
    if (!['ENOSPC', 'EDQUOT'].includes(codeOf(error) ?? '')) return;
    if (bytes === LEAST_LOCK_BYTES) throw error;
    rmSync(draft, { force: true });
    reserveLockOf(path, LEAST_LOCK_BYTES);
  } finally {
    if (existsSync(draft)) rmSync(draft);
  }
}
