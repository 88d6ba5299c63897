import type { Reserve } from '../../downloader/body/budget.js';
import { buildDedupeKey } from '../../model/dedupe-key.js';
import type { Fingerprints } from '../../model/fingerprint.js';
import type { Claim } from '../../model/job-state.js';
import type { Cache, CachedResponse } from '../../model/response.js';
import type { Settings } from '../../spider/settings.js';
import type { RunHistory } from '../../storage/history.js';
import type { Store } from '../../storage/store.js';
import type { RunRecord } from '../../storage/tables.js';

/** A new URL is looked for in each earlier crawl, so a store of many crawls must not slow every request. */
const CRAWLS_TO_REVALIDATE = 16;

export interface EarlierPage {
  readonly stored: CachedResponse;
  /** Its crawl had the same `-a` values, or is an import. */
  readonly hasSameArgs: boolean;
}

interface EarlierCrawl {
  readonly id: number;
  readonly history: RunHistory;
  readonly hasSameArgs: boolean;
  /** Present if it named its requests by other rules. */
  readonly fingerprints: Fingerprints | undefined;
}

/** Finds a request's page among those that the spider's other crawls stored, the newest first. */
export class EarlierCrawls {
  private readonly crawls: readonly EarlierCrawl[];
  private readonly cache: Cache;
  private readonly own: Fingerprints;

  constructor(store: Store, run: RunRecord, mode: Settings['cache']) {
    const rules = JSON.stringify(run.dedupe);
    this.cache = store.cache;
    this.own = store.fingerprintsOf(run);
    this.crawls = store
      .crawlsOf(run.spider)
      .filter(({ id }) => id !== run.id)
      .slice(0, { off: 0, revalidate: CRAWLS_TO_REVALIDATE, prefer: Infinity }[mode])
      .map((crawl) => ({
        id: crawl.id,
        history: store.historyOf(crawl),
        hasSameArgs: crawl.imported === true || crawl.argsDigest === run.argsDigest,
        fingerprints:
          crawl.imported !== true && JSON.stringify(crawl.dedupe) === rules ? undefined : store.fingerprintsOf(crawl),
      }));
  }

  get isEmpty(): boolean {
    return this.crawls.length === 0;
  }

  async find(
    { fingerprint, request }: Claim,
    fits: (page: EarlierPage) => boolean | Promise<boolean>,
    reserve?: Reserve,
  ): Promise<EarlierPage | undefined> {
    for (const { id, fingerprints, hasSameArgs } of this.crawls) {
      const stored = await this.cache.get(id, fingerprints?.ofRequest(request) ?? fingerprint, reserve);
      if (stored === undefined) continue;
      // Its rules may have ignored a parameter that counts now.
      if (fingerprints !== undefined && this.own.normalize(stored.url) !== this.own.normalize(request.url)) continue;
      if (await fits({ stored, hasSameArgs })) return { stored, hasSameArgs };
    }
    return undefined;
  }

  /** Whether the latest crawl that made this request asked again for it alone, if any made it. */
  wasAskedAgain({ fingerprint, request }: Claim): boolean | undefined {
    for (const { history, fingerprints } of this.crawls) {
      const made = history.toQueuedRequest(fingerprints?.ofRequest(request) ?? fingerprint, buildDedupeKey(request));
      if (typeof made === 'object') return made.askedAgain === true;
    }
    return undefined;
  }
}
