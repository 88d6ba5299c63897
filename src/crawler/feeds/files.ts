import { createHash } from 'node:crypto';
import { closeSync, createReadStream, existsSync, fsyncSync, openSync, readSync, statSync } from 'node:fs';
import { pipeline, Readable } from 'node:stream';
import { getSystemErrorMap } from 'node:util';
import { createGunzip, createGzip } from 'node:zlib';
import { NotText } from '../../document/encoding/text-file.js';
import { codeOf, messageOf, WeirError } from '../../util/errors.js';
import { type FileContent, NO_CONTENT, AppendError } from './exporters/exporter.js';

const CHUNK_BYTES = 256 * 1024;

export function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

/** Fewer bytes than asked for at the end of the file. */
export function readAt(descriptor: number, offset: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, length, offset));
}

/** A fault at any stage reaches whoever reads the last one. */
function ignoreFault(): void {}

export function contentOf({ path, isGzipped }: { path: string; isGzipped: boolean }): FileContent {
  if (sizeOf(path) === 0) return NO_CONTENT;
  return async function* () {
    const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
    try {
      yield* isGzipped ? pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), ignoreFault) : file;
    } catch (error) {
      throw codeOf(error)?.startsWith('Z_') === true ? new AppendError("it isn't a whole gzip file.") : error;
    }
  };
}

/** The bytes that go to the target, compressed if its name says so. */
export async function* bytesFor(
  { isGzipped }: { isGzipped: boolean },
  chunks: AsyncIterable<string | Uint8Array>,
): AsyncGenerator<Uint8Array> {
  const output: AsyncIterable<string | Uint8Array> = isGzipped
    ? pipeline(Readable.from(chunks, { objectMode: false }), createGzip({ chunkSize: CHUNK_BYTES }), ignoreFault)
    : chunks;
  for await (const chunk of output) yield typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
}

export async function digestOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  if (existsSync(path)) for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

/** Makes a new name in the folder survive a power cut, where the system can. */
export function syncFolder(folder: string): void {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(folder, 'r');
    fsyncSync(descriptor);
  } catch {
    // Windows and some network file systems can't sync a folder.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** A system error's own message names the call and the draft's path, which mean nothing to the user. */
export function reasonOf(error: unknown): string {
  // A host with several addresses gives an error for each, and no message.
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  const system = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0);
  return system === undefined ? messageOf(error) : `${system[1]} (${system[0]})`;
}

/** Words any fault of an output as a sentence about the file that the user named. */
export function cannotWrite(label: string, error: unknown): WeirError {
  if (error instanceof WeirError) return error;
  if (error instanceof AppendError || error instanceof NotText)
    return new WeirError(
      `Can't append to ${label}: ${error.message} You can name another file, or replace it with -O.`,
    );
  return new WeirError(`Can't write to ${label}: ${reasonOf(error)}.`, { cause: error });
}
