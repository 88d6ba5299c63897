/** What lets a prune work on a disk that is full. */
import { spawnSync } from 'node:child_process';
import { existsSync, rmSync, statfsSync, statSync, truncateSync } from 'node:fs';
import { resolve } from 'node:path';
import { type ByteRange, LEAST_LOCK_BYTES, reserveLockOf } from './lmdb-file.js';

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
