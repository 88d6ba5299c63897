/** `-O s3://bucket/key`: a file of any format, uploaded as it is written. */
import { createReadStream, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Destination, RunItems } from '../destination.js';
import { type Exporter, NO_CONTENT } from '../exporters/exporter.js';
import { bytesFor } from '../files.js';
import type { Bucket } from './bucket.js';

/** Makes the bytes of a file. */
export type FileMaker = (items: RunItems) => AsyncIterable<Uint8Array>;

export function makeByExporter(format: Exporter, isGzipped: boolean): FileMaker {
  return async function* ({ batches, warnings }) {
    yield* bytesFor({ isGzipped }, (await format.open(NO_CONTENT)).write(batches, warnings));
  };
}

/** For a format that can be written only to a disk. */
export function makeOnDisk(open: (path: string) => Destination): FileMaker {
  return async function* (items) {
    mkdirSync(dirname(items.folder), { recursive: true, mode: 0o700 });
    const folder = mkdtempSync(`${items.folder}-upload-`);
    try {
      await open(join(folder, 'file')).deliver({ ...items, isPaused: false });
      yield* createReadStream(join(folder, 'file'));
    } finally {
      rmSync(folder, { recursive: true, force: true });
    }
  };
}

export class ObjectDestination implements Destination {
  constructor(
    private readonly bucket: Bucket,
    private readonly key: string,
    /** Such as `csv` or `csv.gz`. */
    private readonly formatName: string,
    private readonly make: FileMaker,
  ) {}

  check(): Promise<void> {
    return this.bucket.checkWritable(this.key).finally(() => this.bucket.close());
  }

  async holdsItems(nothing: RunItems): Promise<boolean> {
    const size = await this.bucket.readSize(this.key).finally(() => this.bucket.close());
    if (size === undefined) return false;
    // A database is made of whole pages, so its size doesn't tell.
    return this.formatName === 'sqlite' || size > (await buffer(this.make(nothing))).length;
  }

  deliver(items: RunItems): Promise<void> {
    const body = Readable.from(this.make(items), { objectMode: false });
    const extension = this.formatName.replace(/^.*\./, '');
    return this.bucket.upload(this.key, body, extension).finally(() => this.bucket.close());
  }
}
