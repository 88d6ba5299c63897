import { WeirError } from '../../util/errors.js';
import { isHarmlessHeader } from '../../util/secret-names.js';
import type { QueuedRequest } from '../model/queued-request.js';
import { RunCipher } from './run-cipher.js';
import type { FrontierRecord } from './tables.js';

function mayHoldCredential(headers: QueuedRequest['headers'] | undefined): boolean {
  for (const name in headers) if (!isHarmlessHeader(name)) return true;
  return false;
}

/** Encrypts the headers of waiting requests, so that no credential outlasts the run. */
export class HeaderCipher {
  private readonly cipher: RunCipher;

  constructor(private readonly keyFile: string) {
    this.cipher = new RunCipher(keyFile);
  }

  encrypt(queued: FrontierRecord): FrontierRecord {
    if (!mayHoldCredential(queued.request.headers) && !mayHoldCredential(queued.request.chain?.headers)) return queued;
    // A chain and a hop hold headers too, and data is how a token reaches the next callback.
    const { headers, chain, hop, data, ...plain } = queued.request;
    const encrypted = this.cipher.encrypt(JSON.stringify({ headers, chain, hop, data }));
    return { ...queued, request: { ...plain, headers: {} }, encrypted };
  }

  decrypt(queued: FrontierRecord): FrontierRecord {
    if (queued.encrypted === undefined) return queued;
    try {
      const json = this.cipher.decrypt(queued.encrypted).toString();
      return { ...queued, request: { ...queued.request, ...(JSON.parse(json) as Partial<QueuedRequest>) } };
    } catch (cause) {
      const problem = `The headers of the waiting requests can't be read, because ${this.keyFile} is gone or has changed.`;
      throw new WeirError(`${problem} Restore that file, or start a new crawl with --fresh.`, { cause });
    }
  }
}
