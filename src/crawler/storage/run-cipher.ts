import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { WeirError } from '../../util/errors.js';
import { isHarmlessHeader } from '../../util/secret-names.js';
import type { QueuedRequest } from '../model/queued-request.js';
import type { FrontierRecord } from './tables.js';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const IV_BYTES = 12;
const TAG_BYTES = 16;

/**
 * For secrets that must be committed with the job state, whose freed pages keep old bytes. The key is a file that goes
 * when the run ends, and with it every secret.
 */
export class RunCipher {
  private key: Buffer | undefined;

  constructor(private readonly keyFile: string) {}

  /** Gives the IV, the ciphertext and the tag, in Base64. */
  encrypt(plain: string | Uint8Array): string {
    const iv = randomBytes(IV_BYTES);
    this.key ??= existsSync(this.keyFile) ? readFileSync(this.keyFile) : this.createKey();
    const cipher = createCipheriv(CIPHER, this.key, iv);
    return Buffer.concat([iv, cipher.update(plain), cipher.final(), cipher.getAuthTag()]).toString('base64');
  }

  /** Throws if the key is gone or has changed. */
  decrypt(encrypted: string): Buffer {
    const bytes = Buffer.from(encrypted, 'base64');
    const decipher = createDecipheriv(CIPHER, (this.key ??= readFileSync(this.keyFile)), bytes.subarray(0, IV_BYTES));
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]);
  }

  private createKey(): Buffer {
    const key = randomBytes(KEY_BYTES);
    // Flushed, so that after a power cut the job state never needs a key that the disk lacks.
    writeFileSync(`${this.keyFile}.new`, key, { mode: 0o600, flush: true });
    renameSync(`${this.keyFile}.new`, this.keyFile);
    return key;
  }
}

function mayHoldCredential(headers: QueuedRequest['headers'] | undefined): boolean {
  for (const name in headers) if (!isHarmlessHeader(name)) return true;
  return false;
}

/** Encrypts the headers and proxies of waiting requests, so that no credential outlasts the run. */
export class HeaderCipher {
  private readonly cipher: RunCipher;

  constructor(private readonly keyFile: string) {
    this.cipher = new RunCipher(keyFile);
  }

  encrypt(queued: FrontierRecord): FrontierRecord {
    const { request } = queued;
    const fillsIn = request.render?.actions?.some((action) => 'fill' in action) === true;
    if (
      !fillsIn &&
      request.proxy === undefined &&
      !mayHoldCredential(request.headers) &&
      !mayHoldCredential(request.chain?.headers)
    )
      return queued;
    // A chain and a hop hold headers too, and data is how a token reaches the next callback.
    const { headers, chain, hop, data, render, proxy, ...plain } = request;
    const encrypted = this.cipher.encrypt(JSON.stringify({ headers, chain, hop, data, render, proxy }));
    return { ...queued, request: { ...plain, headers: {} }, encrypted };
  }

  decrypt(queued: FrontierRecord): FrontierRecord {
    if (queued.encrypted === undefined) return queued;
    try {
      const json = this.cipher.decrypt(queued.encrypted).toString();
      return { ...queued, request: { ...queued.request, ...(JSON.parse(json) as Partial<FrontierRecord['request']>) } };
    } catch (cause) {
      const problem = `The headers of the waiting requests can't be read, because ${this.keyFile} is gone or has changed.`;
      throw new WeirError(`${problem} Restore that file, or start a new crawl with --fresh.`, { cause });
    }
  }
}
