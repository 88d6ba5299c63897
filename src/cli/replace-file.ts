import { createWriteStream, rmSync, statSync } from 'node:fs';
import { chmod, realpath, rename } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { INTERRUPTED_STATUS } from '../util/stop-signals.js';

/** `write` fills a draft that then takes the file's place, so a failure leaves the old file as it was. */
export async function replaceFile(path: string, write: (file: Writable) => Promise<void>): Promise<void> {
  const existing = statSync(path, { throwIfNoEntry: false });
  // A device or a named pipe must be written to, not replaced.
  if (existing?.isFile() === false) return write(createWriteStream(path));
  const target = existing === undefined ? path : await realpath(path);
  const draft = `${target}.${process.pid}.partial`;
  process.once('exit', () => rmSync(draft, { force: true })).once('SIGINT', () => process.exit(INTERRUPTED_STATUS));
  await write(createWriteStream(draft, { mode: existing?.mode, flush: true }));
  if (existing !== undefined) await chmod(draft, existing.mode);
  await rename(draft, target);
}
