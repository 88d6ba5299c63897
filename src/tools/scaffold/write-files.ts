import { lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf, messageOf, UsageError, WeirError } from '../../util/errors.js';

export type Files = ReadonlyMap<string, string | Uint8Array>;

/** A link that leads nowhere is in the way too. */
function isTaken(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    // Writing will say what is wrong with the path.
    return false;
  }
}

/** Writes all of the files or none, and never over another. */
export function writeNewFiles(folder: string, files: Files): void {
  const taken = [...files.keys()].map((name) => join(folder, name)).filter(isTaken);
  if (taken.length > 0) {
    const subject = taken.length === 1 ? `${taken[0]} already exists` : `These already exist: ${taken.join(', ')}`;
    throw new UsageError(`${subject}. weir overwrites nothing, so nothing was written.`);
  }
  const made: string[] = [];
  for (const [name, content] of files) {
    const path = join(folder, name);
    try {
      const newFolder = mkdirSync(dirname(path), { recursive: true });
      if (newFolder !== undefined) made.push(newFolder);
      writeFileSync(path, content, { flag: 'wx' });
      made.push(path);
    } catch (error) {
      for (const each of made) rmSync(each, { recursive: true, force: true });
      const code = codeOf(error);
      if (code === 'ENOTDIR' || code === 'EEXIST')
        throw new UsageError(`Can't write ${path}, because a file is in the way of its folder.`);
      throw new WeirError(`Can't write ${path}: ${messageOf(error)}`);
    }
  }
}
