/** The body of a file, which goes to disk as it arrives. */
import { createHash, type Hash, randomUUID } from 'node:crypto';
import { closeSync, createReadStream, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createBrotliDecompress, createInflateRaw, createUnzip } from 'node:zlib';
import { codeOf } from '../../../util/errors.js';
import { contentTypeOf, type TemporaryFile } from '../../model/response.js';
import { causeOf, DownloadError, faultOf, type ResponseHead } from '../faults.js';
import type { BodyLength } from '../http/fields.js';
import { codingsOf, compressedLimit } from './codings.js';
import { isGzip, isZlib } from './formats.js';

/** A file up to this size becomes an ordinary body, so that middleware can read it, and tell a login page. */
const SMALL_FILE_BYTES = 1024 * 1024;
const START_BYTES = 16;

/** Writes are synchronous, so a socket is never read faster than the disk can take it. */
export class FileWriter {
  readonly path: string;
  size: number = 0;
  /** The first bytes, which tell the format. */
  start: Buffer = Buffer.alloc(0);
  private readonly hash: Hash = createHash('sha256');
  private descriptor: number | undefined;

  constructor(private readonly folder: string) {
    this.path = join(folder, `${randomUUID()}.part`);
    this.descriptor = this.guard(() => {
      mkdirSync(folder, { recursive: true });
      return openSync(this.path, 'wx');
    });
  }

  write(bytes: Uint8Array): void {
    const { descriptor } = this;
    if (descriptor === undefined) throw faultOf('aborted', 'the download was stopped');
    this.guard(() => writeFileSync(descriptor, bytes));
    this.hash.update(bytes);
    this.size += bytes.length;
    if (this.start.length < START_BYTES)
      this.start = Buffer.concat([this.start, bytes], Math.min(this.size, START_BYTES));
  }

  /** The caller moves or removes the file. */
  finish(): TemporaryFile {
    this.close();
    return { path: this.path, sha256: this.hash.digest('hex'), bytes: this.size, start: this.start.toString('latin1') };
  }

  discard(): void {
    this.close();
    rmSync(this.path, { force: true });
  }

  private close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private guard<Result>(step: () => Result): Result {
    try {
      return step();
    } catch (error) {
      throw faultOf('spool', `could not write to ${this.folder}: ${causeOf(error)}`);
    }
  }
}

/** Servers often label a `.gz` file itself as gzip-encoded, and browsers then save it as it came. */
function listCodings(head: ResponseHead, { pathname }: URL): string[] {
  const isArchive = /\.t?gz$/i.test(pathname) || /^application\/(?:x-)?gzip\b/i.test(contentTypeOf(head) ?? '');
  const codings = codingsOf(head);
  return isArchive && codings.at(-1)?.endsWith('gzip') === true ? codings.slice(0, -1) : codings;
}

/** Gives nothing for a body that is not compressed after all. */
function openDecoder(coding: string, start: Buffer): Transform | undefined {
  if (coding === 'br') return createBrotliDecompress();
  if (isGzip(start) || isZlib(start)) return createUnzip();
  if (coding === 'deflate') return createInflateRaw();
  if (coding.endsWith('gzip')) return undefined;
  throw faultOf('unsupported', `its body is compressed with ${coding}, which was not asked for`);
}

/** Takes the place of a `BodyReader`. */
export class FileBody {
  readonly isFull: boolean = false;
  /** As sent, so far. */
  size: number = 0;
  private readonly codings: readonly string[];
  private readonly maxEncodedBytes: number;
  /** The body as it came, and then with each coding undone. */
  private readonly layers: FileWriter[];
  private file: TemporaryFile | undefined;

  constructor(
    head: ResponseHead,
    length: BodyLength,
    url: URL,
    private readonly folder: string,
    private readonly maxBytes: number,
  ) {
    this.codings = listCodings(head, url);
    this.maxEncodedBytes = this.codings.length === 0 ? maxBytes : compressedLimit(maxBytes);
    if (typeof length === 'number' && length > this.maxEncodedBytes) throw this.tooLarge(`of ${length} bytes passes`);
    this.layers = [new FileWriter(folder)];
  }

  add(bytes: Buffer): void {
    if ((this.size += bytes.length) > this.maxEncodedBytes) throw this.tooLarge('passes');
    this.layers[0].write(bytes);
  }

  measure(): undefined {
    return undefined;
  }

  /** Gives the bytes of a small file. For a large one it gives none, and `takeFile` has it. */
  async finish(): Promise<Buffer> {
    let [layer] = this.layers;
    for (const coding of this.codings) layer = await this.expand(layer, coding);
    if (layer.size > this.maxBytes) throw this.tooLarge('passes');
    const file = layer.finish();
    if (file.bytes <= SMALL_FILE_BYTES) return readFileSync(file.path);
    this.file = file;
    return Buffer.alloc(0);
  }

  takeFile(): TemporaryFile | undefined {
    if (this.file !== undefined) this.layers.pop();
    return this.file;
  }

  discard(): void {
    for (const layer of this.layers.splice(0)) layer.discard();
  }

  private async expand(encoded: FileWriter, coding: string): Promise<FileWriter> {
    const decoder = encoded.size === 0 ? undefined : openDecoder(coding, encoded.start);
    if (decoder === undefined) return encoded;
    const expanded = new FileWriter(this.folder);
    this.layers.push(expanded);
    let fault: unknown;
    const keep = async (pieces: AsyncIterable<Buffer>): Promise<void> => {
      for await (const piece of pieces) {
        try {
          if (expanded.size + piece.length > this.maxBytes) throw this.tooLarge('expands past');
          expanded.write(piece);
        } catch (error) {
          // The pipeline would report only that it was broken off.
          throw (fault = error);
        }
      }
    };
    await pipeline(createReadStream(encoded.path), decoder, keep).catch((error: unknown) => {
      if (fault instanceof DownloadError) throw fault;
      throw codeOf(error) === 'Z_BUF_ERROR'
        ? faultOf('cut-short', `its ${coding} body stops before its end`)
        : faultOf('corrupt', `its ${coding} body is damaged`);
    });
    return expanded;
  }

  private tooLarge(verb: string): DownloadError {
    return faultOf('too-large', `its body ${verb} maxFileBytes (${this.maxBytes})`);
  }
}
