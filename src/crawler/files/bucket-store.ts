/** The `FileStore` of `filesStore: 's3://bucket/folder'`. */
import { createReadStream } from 'node:fs';
import { WeirError } from '../../util/errors.js';
import { reasonOf } from '../feeds/files.js';
import { Bucket, parseS3Url } from '../feeds/s3/bucket.js';

export class BucketStore {
  private constructor(
    private readonly bucket: Bucket,
    private readonly url: string,
    private readonly prefix: string,
  ) {}

  /** Throws unless files can be written there. */
  static async open(written: string): Promise<BucketStore> {
    const url = written.replace(/\/?$/, '/');
    const { bucket, key } = parseS3Url(url);
    const store = new BucketStore(await Bucket.load(bucket), url, key);
    await store.explaining(store.bucket.checkWritable(`${key}weir`));
    return store;
  }

  pathOf(name: string): string {
    return this.url + name;
  }

  async has(name: string, bytes: number): Promise<boolean> {
    return (await this.explaining(this.bucket.readSize(this.prefix + name))) === bytes;
  }

  put(name: string, localFile: string): Promise<void> {
    return this.explaining(this.bucket.upload(this.prefix + name, createReadStream(localFile)));
  }

  private explaining<Outcome>(step: Promise<Outcome>): Promise<Outcome> {
    return step.catch((error: unknown) => {
      throw new WeirError(`Downloaded files can't be kept in ${this.url} (filesStore): ${reasonOf(error)}.`);
    });
  }
}
