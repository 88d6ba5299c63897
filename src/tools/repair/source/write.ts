import { chmodSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { messageOf, WeirError } from '../../../util/errors.js';

/** Writes every file beside its place before it moves any, so that a full disk changes none. */
export function replaceContent(contents: ReadonlyMap<string, Buffer>): void {
  const draftOf = (file: string): string => `${file}.${process.pid}.tmp`;
  try {
    for (const [file, content] of contents) {
      writeFileSync(draftOf(file), content);
      const mode = statSync(file, { throwIfNoEntry: false })?.mode;
      if (mode !== undefined) chmodSync(draftOf(file), mode);
    }
    for (const file of contents.keys()) renameSync(draftOf(file), file);
  } catch (error) {
    for (const file of contents.keys()) rmSync(draftOf(file), { force: true });
    throw new WeirError(`Can't write the repair: ${messageOf(error)}`, { cause: error });
  }
}
