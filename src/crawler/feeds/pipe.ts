/** Standard output, FIFOs and devices. Each attempt writes one whole document, with all the items of the run. */
import { closeSync, constants, openSync, statSync, write } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { isatty } from 'node:tty';
import { promisify } from 'node:util';
import { codeOf } from '../../util/errors.js';
import { printable } from '../../util/printable.js';
import { NO_CONTENT } from './exporters/exporter.js';
import type { Warnings } from './exporters/warnings.js';
import type { Feed } from './feed.js';
import { bytesFor } from './files.js';
import type { FeedTarget } from './plan.js';

const writeSome = promisify(write);

const LONGEST_WAIT_MS = 50;

/** Not by `process.stdout`, whose closing ends the command, while other outputs may still want items. */
async function writeAll(descriptor: number, bytes: Uint8Array, feed: Feed): Promise<void> {
  for (let offset = 0, waitMs = 1; offset < bytes.length;) {
    try {
      offset += (await writeSome(descriptor, bytes, offset)).bytesWritten;
      waitMs = 1;
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
      if (feed.ending === 'abandoned') return;
      await setTimeout(waitMs);
      waitMs = Math.min(waitMs * 2, LONGEST_WAIT_MS);
    }
  }
}

/** Only CSV can hold a raw control character: the other formats escape theirs. */
async function* forTerminal(chunks: AsyncIterable<string | Uint8Array>): AsyncGenerator<string> {
  for await (const chunk of chunks) yield printable(typeof chunk === 'string' ? chunk : Buffer.from(chunk).toString());
}

/** Polls for a FIFO's reader, because nothing could interrupt an `open` that blocks. */
async function openPipe(
  { path, label }: FeedTarget,
  feed: Feed,
  onNote: (line: string) => void,
): Promise<number | null> {
  for (let tries = 0; [undefined, 'succeeded', 'limited'].includes(feed.ending) || tries === 0; tries++) {
    try {
      return openSync(path, constants.O_WRONLY | constants.O_APPEND | constants.O_NONBLOCK);
    } catch (error) {
      if (codeOf(error) !== 'ENXIO' || !statSync(path).isFIFO()) throw error;
      if (tries * LONGEST_WAIT_MS === 1000) onNote(`Waiting for a program to read ${label}.`);
      await setTimeout(LONGEST_WAIT_MS);
    }
  }
  return null;
}

/** Gives false if the reader left before the end, which is no error. */
export async function followInPipe(
  target: FeedTarget,
  feed: Feed,
  warnings: Warnings,
  onNote: (line: string) => void,
): Promise<boolean> {
  // Asking Node for the descriptor makes a pipe non-blocking, so a stalled reader can't keep the process alive.
  const descriptor = target.kind === 'stdout' ? process.stdout.fd : await openPipe(target, feed, onNote);
  if (descriptor === null) return false;
  try {
    const chunks = (await target.format.open(NO_CONTENT)).write(() => feed.batches(0), warnings);
    for await (const bytes of bytesFor(target, isatty(descriptor) ? forTerminal(chunks) : chunks))
      await writeAll(descriptor, bytes, feed);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EPIPE' || codeOf(error) === 'ECONNRESET') return false;
    throw error;
  } finally {
    if (target.kind !== 'stdout') closeSync(descriptor);
  }
}
