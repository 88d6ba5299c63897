/** Finds a URL among the pages that crawls have kept. */
import { pageOf, refreshOf } from '../../crawler/executor/inline-executor.js';
import { chooseAsRecorded } from '../../crawler/middleware/redirect/recorded.js';
import { buildRedirect, readLocation } from '../../crawler/middleware/redirect/redirects.js';
import { FetchError } from '../../crawler/model/errors.js';
import type { Fingerprints } from '../../crawler/model/fingerprint.js';
import type { QueuedRequest } from '../../crawler/model/queued-request.js';
import type { StoredResponse } from '../../crawler/model/response.js';
import type { Settings } from '../../crawler/spider/settings.js';
import { storeExists } from '../../crawler/storage/format.js';
import type { RunHistory } from '../../crawler/storage/history.js';
import { Store } from '../../crawler/storage/store.js';
import type { RunRecord } from '../../crawler/storage/tables.js';
import { readRender, type Render } from '../../document/request/render.js';
import { isSuccess } from '../../document/request/statuses.js';
import { canonicalUrl } from '../../util/urls.js';

export interface FoundPage {
  readonly crawl: RunRecord;
  /** From the first to the one that the redirects end at. */
  readonly responses: StoredResponse[];
}

export interface Wanted extends Pick<QueuedRequest, 'url' | 'render' | 'variant'> {
  /** What the user said of rendering, where `render` may be only the spider's default. */
  readonly asked: Render | undefined;
}

function requestFor({ url, render, variant }: Wanted): QueuedRequest {
  return { url, render, variant, method: 'GET', headers: {}, body: null, callback: 'parse', depth: 0 };
}

/** Gives nothing unless the crawl kept every step. */
async function followed(
  store: Store,
  crawl: RunRecord,
  first: QueuedRequest,
  settings: Settings,
): Promise<StoredResponse[]> {
  const responses: StoredResponse[] = [];
  const [history, fingerprints] = [store.historyOf(crawl), store.fingerprintsOf(crawl)];
  for (let request = fingerprints.withLogin(first); ;) {
    // A redirect to another origin leaves most headers behind.
    if (
      request.redirectedFrom !== undefined &&
      request.variant !== undefined &&
      history.callbacksOf(fingerprints.ofRequest(request)).length === 0
    )
      request = { ...request, variant: undefined };
    const fingerprint = fingerprints.ofRequest(request);
    const response = await store.cache.get(crawl.id, fingerprint);
    if (response === undefined) return [];
    responses.push(response);
    try {
      const refresh = settings.metaRefresh ? refreshOf(pageOf(response, settings)) : undefined;
      const target = readLocation(response)?.href ?? refresh?.refreshTo;
      if (target === undefined) return responses;
      const next = buildRedirect({ request, fingerprint }, target, response);
      request = chooseAsRecorded([history], fingerprints, { request, fingerprint }, next) ?? next;
      // That answer was another chain's.
      if (request !== next && request.redirectedFrom !== undefined) responses.pop();
    } catch (error) {
      if (error instanceof FetchError) return [];
      throw error;
    }
  }
}

/** What a form led to, such as the page after a login, is kept under that form's exchange as well as its URL. */
async function afterForm(store: Store, crawl: RunRecord, page: Wanted, settings: Settings): Promise<StoredResponse[]> {
  const history = store.historyOf(crawl);
  const wanted = canonicalUrl(page.url);
  const parents = new Set<number | undefined>();
  for (const request of history.requests()) if (canonicalUrl(request.url) === wanted) parents.add(request.parent);
  if (parents.size === 0) return [];
  for (const { position, fingerprint } of history.requests()) {
    if (!parents.has(position)) continue;
    const responses = await followed(store, crawl, { ...requestFor(page), salt: fingerprint }, settings);
    if (responses.length > 0) return responses;
  }
  return [];
}

/** A crawl may have asked for a page with headers, or rendered it by a rule or an option, which only its requests tell. */
function otherWaysTo(page: Wanted, history: RunHistory, { normalize }: Fingerprints): Wanted[] {
  const { url, asked } = page;
  const isExact = asked === false || readRender(asked)?.waitFor !== undefined;
  const wanted = normalize(url);
  const ways = new Map<string, Wanted>();
  for (const { url: visited, render, variant } of history.requests()) {
    const isAllowed = isExact
      ? JSON.stringify(render) === JSON.stringify(page.render)
      : asked === undefined || render !== undefined;
    if (isAllowed && normalize(visited) === wanted)
      ways.set(JSON.stringify([render, variant]), { url, asked, render, variant });
  }
  ways.delete(JSON.stringify([page.render, undefined]));
  return [...ways.values()];
}

async function directOrAfterForm(
  store: Store,
  crawl: RunRecord,
  page: Wanted,
  settings: Settings,
): Promise<StoredResponse[]> {
  const plain = await followed(store, crawl, requestFor(page), settings);
  if (plain.length === 1 && isSuccess(plain[0].status)) return plain;
  const afterSubmit = await afterForm(store, crawl, page, settings);
  return afterSubmit.length > 0 ? afterSubmit : plain;
}

async function inAnyWay(store: Store, crawl: RunRecord, page: Wanted, settings: Settings): Promise<StoredResponse[]> {
  const responses = await directOrAfterForm(store, crawl, page, settings);
  if (responses.length > 0) return responses;
  for (const way of otherWaysTo(page, store.historyOf(crawl), store.fingerprintsOf(crawl))) {
    const others = await directOrAfterForm(store, crawl, way, settings);
    if (others.length > 0) return others;
  }
  return [];
}

async function search(store: Store, page: Wanted, settings: Settings, spider?: string): Promise<FoundPage | undefined> {
  const crawls = store.runs().filter((run) => run.kind === 'crawl' && (spider ?? run.spider) === run.spider);
  const walked = new Set<string>();
  for (const crawl of crawls) {
    // A walk over a crawl's requests is slow, so only each spider's latest gets one.
    const responses = walked.has(crawl.spider)
      ? await followed(store, crawl, requestFor(page), settings)
      : await inAnyWay(store, crawl, page, settings);
    walked.add(crawl.spider);
    if (responses.length > 0) return { crawl, responses };
  }
  return undefined;
}

/** The newest copy that any crawl has, or any crawl of `spider`. */
export async function findStored(page: Wanted, settings: Settings, spider?: string): Promise<FoundPage | undefined> {
  if (!storeExists(settings.dataDir)) return undefined;
  const store = new Store(settings.dataDir, settings.pageStore);
  return search(store, page, settings, spider).finally(() => store.close());
}
