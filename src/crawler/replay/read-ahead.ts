import type { CachedResponse } from '../model/response.js';
import type { PageCache } from '../storage/page-cache.js';

const MOST_BYTES = 16 * 2 ** 20;

export interface PageAhead {
  /** Absent if the page is too large, or is not there. */
  readonly response: CachedResponse | undefined;
  /** Call once, when the page is due. */
  readonly release: () => void;
}

/** Has other threads unpack pages before they are due, within a bound on memory. */
export class ReadAhead {
  private bytes: number = 0;

  constructor(private readonly cache: PageCache) {}

  get isFull(): boolean {
    return this.bytes >= MOST_BYTES;
  }

  async read(run: number, fingerprint: string): Promise<PageAhead> {
    let size = 0;
    const response = await this.cache.getAhead(run, fingerprint, (bytes) => {
      if (this.isFull || bytes > MOST_BYTES) return false;
      this.bytes += size = bytes;
      return true;
    });
    return { response, release: () => void (this.bytes -= size) };
  }
}
