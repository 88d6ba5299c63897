import { createCipheriv, createDecipheriv, randomBytes } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { WeirError } from '../model/errors.js';
import { isHarmlessHeader } from '../model/secret-names.js';
import type { Visit } from '../model/visit.js';
import type { QueuedVisit } from './tables.js';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const IV_BYTES = 12;
const TAG_BYTES = 16;

function mayHoldCredential(headers: Visit['headers'] | undefined): boolean {
  for (const name in headers) if (!isHarmlessHeader(name)) return true;
  return false;
}

/**
 * Encrypts the headers of waiting requests, because lmdb's freed pages keep old bytes. The key is a file that goes
 * when the run ends, and with it every credential.
 */
export class HeaderCipher {
  private key: Buffer | undefined;

  constructor(private readonly keyFile: string) {}

  encrypt(queued: QueuedVisit): QueuedVisit {
    if (!mayHoldCredential(queued.visit.headers) && !mayHoldCredential(queued.visit.chain?.headers)) return queued;
    // A chain and a hop hold headers too, and data is how a token reaches the next callback.
    const { headers, chain, hop, data, ...plain } = queued.visit;
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv(CIPHER, (this.key ??= this.readKey() ?? this.createKey()), iv);
    const parts = [
      iv,
      cipher.update(JSON.stringify({ headers, chain, hop, data })),
      cipher.final(),
      cipher.getAuthTag(),
    ];
    return { ...queued, visit: { ...plain, headers: {} }, encrypted: Buffer.concat(parts).toString('base64') };
  }

  decrypt(queued: QueuedVisit): QueuedVisit {
    if (queued.encrypted === undefined) return queued;
    const bytes = Buffer.from(queued.encrypted, 'base64');
    try {
      const decipher = createDecipheriv(CIPHER, (this.key ??= readFileSync(this.keyFile)), bytes.subarray(0, IV_BYTES));
      decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
      const json = Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString();
      return { ...queued, visit: { ...queued.visit, ...(JSON.parse(json) as Partial<Visit>) } };
    } catch (cause) {
      const problem = `The headers of the waiting requests can't be read, because ${this.keyFile} is gone or has changed.`;
      throw new WeirError(`${problem} Restore that file, or start a new crawl with --fresh.`, { cause });
    }
  }

  private readKey(): Buffer | undefined {
    return existsSync(this.keyFile) ? readFileSync(this.keyFile) : undefined;
  }

  private createKey(): Buffer {
    const key = randomBytes(KEY_BYTES);
    // Flushed, so that after a power cut the ledger never needs a key that the disk lacks.
    writeFileSync(`${this.keyFile}.new`, key, { mode: 0o600, flush: true });
    renameSync(`${this.keyFile}.new`, this.keyFile);
    return key;
  }
}
