/** Gives `why` and `compare` the pages that a spider's callbacks get from its latest crawl. */
import { isRedirect } from '../../crawler/downloader/location.js';
import { pageOf, refreshOf } from '../../crawler/executor/inline-executor.js';
import { contentTypeOf } from '../../crawler/model/response.js';
import { listFingerprints, runsWithPagesOf } from '../../crawler/storage/stored-pages.js';
import { parseContentType } from '../../document/encoding/content-type.js';
import type { Page } from '../../document/page/page.js';
import { isSuccess } from '../../document/request/statuses.js';
import { WeirError } from '../../util/errors.js';
import { maskSecrets } from '../../util/masking.js';
import { count } from '../../util/printable.js';
import { openLatestCrawl } from '../cache/open-store.js';

const MAY_BE_MARKUP = /^(?:|text\/(?!css|javascript).*|.*[/+](?:xml|json))$/;

export interface NamedPage {
  readonly page: Page;
  /** Its URL, or its file as the user wrote it. */
  readonly name: string;
  readonly callbacks?: readonly string[];
}

export interface PageFilter {
  readonly callback?: string;
  /** A part of the URL. */
  readonly match?: string;
}

export async function* crawledPages(
  spiderName: string,
  overrides: Readonly<Record<string, string>>,
  { callback, match = '' }: PageFilter,
  onNote: (line: string) => void,
): AsyncIterable<NamedPage> {
  const { store, crawl, settings } = await openLatestCrawl(spiderName, overrides);
  const seenCallbacks = new Set<string>();
  let [found, lost] = [0, 0];
  try {
    for (const run of runsWithPagesOf(store, crawl)) {
      for (const { fingerprint, url, callbacks, wasAccepted } of listFingerprints(store, run)) {
        for (const name of callbacks) seenCallbacks.add(name);
        if (!wasAccepted || !url.includes(match) || (callback !== undefined && !callbacks.includes(callback))) continue;
        const response = await store.cache.get(run.id, fingerprint);
        if (response === undefined && run === crawl) lost++;
        if (response === undefined || isRedirect(response)) continue;
        if (callbacks.length === 0 && !isSuccess(response.status)) continue;
        if (!MAY_BE_MARKUP.test(parseContentType(contentTypeOf(response)).essence)) continue;
        const page = pageOf(response, settings);
        if (settings.metaRefresh && refreshOf(page) !== undefined) continue;
        found++;
        yield { page, name: maskSecrets(url), callbacks };
      }
    }
  } finally {
    await store.close();
  }
  if (lost > 0) onNote(`Left out: ${count(lost, 'page')} that the cache doesn't have. See weir cache verify.`);
  if (found > 0) return;
  const known = callback === undefined ? '' : ` Its callbacks are: ${[...seenCallbacks].join(', ') || 'none'}.`;
  const which = callback === undefined && match === '' ? '' : ' that fit the filter';
  throw new WeirError(`Crawl ${crawl.id} of "${crawl.spider}" has no stored pages${which}.${known}`);
}
