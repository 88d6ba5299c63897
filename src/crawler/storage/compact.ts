import { closeSync, existsSync, fchmodSync, fsyncSync, openSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { open } from 'lmdb';
import { freeBytesAt, punchHoles } from './disk-space.js';
import { findFreeRanges } from './lmdb-file.js';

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
