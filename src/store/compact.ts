import { closeSync, existsSync, fchmodSync, fsyncSync, openSync, renameSync, rmSync } from 'node:fs';
import { open } from 'lmdb';

/**
 * An lmdb file never shrinks, so this copies what is in use and puts the copy in its place. Nobody may have the file
 * open. A kill leaves the old file or the new one, and they hold the same.
 */
export async function compact(file: string): Promise<void> {
  const copy = `${file}.compact`;
  rmSync(copy, { force: true });
  if (!existsSync(file)) return;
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
