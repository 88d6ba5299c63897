/** A bucket of S3, or of a server that speaks its protocol. Credentials and the endpoint come from the environment. */
import { extname } from 'node:path';
import type { Readable } from 'node:stream';
import type * as S3 from '@aws-sdk/client-s3';
import type * as Storage from '@aws-sdk/lib-storage';
import { UsageError } from '../../../util/errors.js';
import { importOptional, requirePackages } from '../../../util/optional-package.js';

const PURPOSE = 'Writing to S3';
/** An upload has at most 10,000 parts. */
const PART_BYTES = 8 * 1024 * 1024;
const MAX_KEY_BYTES = 1024;
/** A browser would run a downloaded page or SVG image, so those go as mere bytes, like any type that is not here. */
const CONTENT_TYPES = new Map([
  ['jsonl', 'application/x-ndjson'],
  ['ndjson', 'application/x-ndjson'],
  ['json', 'application/json'],
  ['csv', 'text/csv'],
  ['gz', 'application/gzip'],
  ['pdf', 'application/pdf'],
  ['jpg', 'image/jpeg'],
  ...['png', 'gif', 'webp', 'avif'].map((name) => [name, `image/${name}`] as const),
]);

/** The key is taken as it is written, with no percent-decoding, as the AWS command line takes it. */
export function parseS3Url(url: string): { bucket: string; key: string } {
  const [, bucket, key = ''] = /^s3:\/\/([\w.-]+)(?:\/(.*))?$/is.exec(url) ?? ([] as undefined[]);
  // The URL may hold credentials, so the message doesn't repeat it.
  if (bucket === undefined) {
    throw new UsageError(
      "A bucket's URL is s3://bucket/key. Give credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, " +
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
    // On Node 20 the SDK would warn about its later versions in every run.
    env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';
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

  /** `undefined` if there is no such object. S3 says that with 403 to a user who may not list the bucket. */
  async readSize(key: string): Promise<number | undefined> {
    try {
      return (await this.client.send(new this.s3.HeadObjectCommand({ Bucket: this.name, Key: key }))).ContentLength;
    } catch (error) {
      const status = (error as Partial<S3.S3ServiceException>).$metadata?.httpStatusCode;
      if (status === 403 || status === 404) return undefined;
      throw explain(error);
    }
  }

  /** The object changes only once all of `body` has arrived. A large one goes in parts, four at a time. */
  async upload(key: string, body: Readable, extension: string = extname(key).slice(1)): Promise<void> {
    const params = { Bucket: this.name, Key: key, Body: body, ContentType: CONTENT_TYPES.get(extension) };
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
