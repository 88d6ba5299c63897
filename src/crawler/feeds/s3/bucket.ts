/** A bucket of S3, or of a server that speaks its protocol. Credentials and the endpoint come from the environment. */
import type { Readable } from 'node:stream';
import type * as S3 from '@aws-sdk/client-s3';
import type * as Storage from '@aws-sdk/lib-storage';
import { UsageError } from '../../../util/errors.js';
import { importOptional, requirePackages } from '../../../util/optional-package.js';

const PURPOSE = 'Writing to S3';
/** An upload has at most 10,000 parts. */
const PART_BYTES = 8 * 1024 * 1024;
const MAX_KEY_BYTES = 1024;

/** The key is taken as it is written, with no percent-decoding, as the AWS command line takes it. */
export function parseS3Url(url: string): { bucket: string; key: string } {
  const [, bucket, key = ''] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/is.exec(url) ?? ([] as undefined[]);
  // The URL may hold credentials, so the message doesn't repeat it.
  if (bucket === undefined) {
    throw new UsageError(
      'An S3 URL is s3://bucket/key. Give credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, ' +
        'and another server in AWS_ENDPOINT_URL.',
    );
  }
  if (Buffer.byteLength(key) > MAX_KEY_BYTES)
    throw new UsageError('The key of an S3 object can be 1,024 bytes at most.');
  return { bucket, key };
}

/** The SDK's errors give the server's code as their name. */
function explain(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  if (error.name === 'CredentialsProviderError')
    return new Error(`there are no credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY (${error.message})`);
  if (!('$fault' in error)) return error;
  return new Error(`${error.message.replace(/\.$/, '')} (${error.name})`, { cause: error });
}

export class Bucket {
  private constructor(
    private readonly name: string,
    private readonly client: S3.S3Client,
    private readonly s3: typeof S3,
    private readonly storage: typeof Storage,
  ) {}

  /** Sends no request. */
  static async load(name: string): Promise<Bucket> {
    requirePackages(PURPOSE, '@aws-sdk/client-s3', '@aws-sdk/lib-storage');
    const s3 = await importOptional<typeof S3>(PURPOSE, '@aws-sdk/client-s3');
    const storage = await importOptional<typeof Storage>(PURPOSE, '@aws-sdk/lib-storage');
    const { env } = process;
    const client = new s3.S3Client({
      region: env.AWS_REGION || env.AWS_DEFAULT_REGION || (env.AWS_PROFILE ? undefined : 'us-east-1'),
      followRegionRedirects: true,
      // Other servers seldom have a host name for each bucket, and not all of them know the newer checksums.
      forcePathStyle: Boolean(env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL),
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
      requestHandler: { connectionTimeout: 15_000, socketTimeout: 120_000 },
    });
    return new Bucket(name, client, s3, storage);
  }

  /** Begins an upload and gives it up, which needs the right to write and changes no object. */
  async checkWritable(key: string): Promise<void> {
    const place = { Bucket: this.name, Key: key };
    try {
      const { UploadId } = await this.client.send(new this.s3.CreateMultipartUploadCommand(place));
      // A user who may write need not be allowed this, and an upload without parts takes no space.
      await this.client.send(new this.s3.AbortMultipartUploadCommand({ ...place, UploadId })).catch(() => {});
    } catch (error) {
      throw explain(error);
    }
  }

  /** The object changes only once all of `body` has arrived. A large one goes in parts, four at a time. */
  async upload(key: string, body: Readable, contentType: string | undefined): Promise<void> {
    const params = { Bucket: this.name, Key: key, Body: body, ContentType: contentType };
    try {
      await new this.storage.Upload({ client: this.client, params, partSize: PART_BYTES }).done();
    } catch (error) {
      throw explain(error);
    } finally {
      body.destroy();
    }
  }

  /** Closes the idle connections. The bucket can still be used. */
  close(): void {
    this.client.destroy();
  }
}
