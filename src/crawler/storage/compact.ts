import { spawnSync } from 'node:child_process';
import {
  closeSync,
  existsSync,
  fchmodSync,
  fsyncSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  statfsSync,
  truncateSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { open } from 'lmdb';
import { findFreeRanges, type ByteRange, LEAST_LOCK_BYTES, reserveLockOf } from './lmdb-file.js';

/** Node has no call for this, and util-linux has a command. The file's name is `$0`. */
const PUNCH_EACH = 'while read -r offset length; do fallocate -p -o "$offset" -l "$length" "$0" || exit; done';

export function freeBytesAt(folder: string): number {
  const { bavail, bfree, blocks, bsize } = statfsSync(folder);
  // A file system with no set size has no blocks to count.
  return blocks === 0 ? Infinity : (process.getuid?.() === 0 ? bfree : bavail) * bsize;
}

/** Gives the disk blocks of parts of a file back, and leaves the rest where it is. Tells whether that could be done. */
export function punchHoles(file: string, ranges: readonly ByteRange[]): boolean {
  const input = ranges.map(({ offset, length }) => `${offset} ${length}\n`).join('');
  return spawnSync('sh', ['-c', PUNCH_EACH, resolve(file)], { input }).status === 0;
}

export function canPunchHoles(file: string): boolean {
  return punchHoles(file, [{ offset: statSync(file).size, length: 4096 }]);
}

/** Frees the room that lock files keep for many readers, while `work` has the databases to itself. */
export async function withSpaceOfLocks<Result>(files: readonly string[], work: () => Promise<Result>): Promise<Result> {
  const locked = files.filter((file) => existsSync(`${file}-lock`));
  for (const file of locked) truncateSync(`${file}-lock`, LEAST_LOCK_BYTES);
  try {
    return await work();
  } finally {
    for (const file of locked) {
      rmSync(`${file}-lock`, { force: true });
      reserveLockOf(file);
    }
  }
}

/** For the file system's own records. */
export const COPY_MARGIN: number = 1.02;

/**
 * An lmdb file never shrinks, so this copies what is in use and puts the copy in its place. Nobody may have the file
 * open. A kill leaves the old file or the new one, and they hold the same. Where the disk has no room for the copy, the
 * file's free pages are given back in place first.
 */
export async function compact(file: string): Promise<void> {
  const copy = `${file}.compact`;
  rmSync(copy, { force: true });
  if (!existsSync(file)) return;
  const hasRoomFor = (bytes: number): boolean => freeBytesAt(dirname(file)) > bytes * COPY_MARGIN;
  const { size } = statSync(file);
  if (!hasRoomFor(size)) {
    const ranges = findFreeRanges(file);
    const bytesInUse = ranges.reduce((left, { length }) => left - length, size);
    if (!hasRoomFor(bytesInUse)) punchHoles(file, ranges);
    if (!hasRoomFor(bytesInUse)) return;
  }
  try {
    const root = open({ path: file, readOnly: true });
    await root.backup(copy, true).finally(() => root.close());
    const descriptor = openSync(copy, 'r+');
    try {
      fchmodSync(descriptor, 0o600);
      fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(copy, file);
  } finally {
    rmSync(copy, { force: true });
  }
}
